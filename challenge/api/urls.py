from django.urls import include, path, re_path
from django.views.generic import RedirectView, TemplateView

from challenge.api.views import (
    course,
    experiments,
    hints,
    mining,
    notes,
    questions,
    reports,
    students,
    submissions,
    topics,
)
from challenge.api.views.base import NotFoundView
from challenge.api.views.reference import get_schema

v1_patterns = [
    path("", course.CourseView.as_view()),
    path("topics", topics.TopicListView.as_view()),
    path("topics/<path:id>", topics.TopicDetailView.as_view()),
    path("notes", notes.SectionListView.as_view()),
    path("notes/<path:id>", notes.SectionDetailView.as_view()),
    path("questions", questions.QuestionListView.as_view()),
    path("questions/<path:id>", questions.QuestionDetailView.as_view()),
    path("students", students.StudentListView.as_view()),
    path("students/<path:id>", students.StudentDetailView.as_view()),
    path("submissions", submissions.SubmissionListView.as_view()),
    path("submissions/bulk", submissions.SubmissionBulkView.as_view()),
    path("submissions/<int:id>", submissions.SubmissionDetailView.as_view()),
    path("hints", hints.HintView.as_view()),
    path("hints/<int:id>/clicks", hints.HintClickView.as_view()),
    path("hints/<int:id>/rating", hints.HintRatingView.as_view()),
    path("mining/runs", mining.MiningRunListView.as_view()),
    path("mining/runs/<int:id>", mining.MiningRunDetailView.as_view()),
    path("mining/findings", mining.FindingsView.as_view()),
    path("scores", reports.ScoreBulkView.as_view()),
    path("reports", reports.ReportListView.as_view()),
    path("reports/<int:id>", reports.ReportDetailView.as_view()),
    path("reports/<int:id>/students", reports.MentionListView.as_view()),
    path("experiments", experiments.ExperimentListView.as_view()),
    path("experiments/<int:id>", experiments.ExperimentDetailView.as_view()),
    path("experiments/<int:id>/consent", experiments.ConsentView.as_view()),
]

app_name = "api"
urlpatterns = [
    path("", RedirectView.as_view(pattern_name="api:docs"), name="front"),
    path("docs/", TemplateView.as_view(template_name="api/docs.html"), name="docs"),
    path("schema/", get_schema, name="schema"),
    path("v1/", include(v1_patterns)),
    re_path(r"^v1/", NotFoundView.as_view(), name="not_found"),
]
