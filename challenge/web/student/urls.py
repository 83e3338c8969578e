from django.urls import path

from challenge.web.student import hints, home, notes, question, samples, study

app_name = "student"
QUESTION_PREFIX = "q/<path:slug>/"

urlpatterns = [
    path("", home.show_home, name="home"),
    path("notes/", notes.show_course_notes, name="notes"),
    path("notes/<slug:page>/", notes.show_course_notes, name="notes_page"),
    path("topics/", hints.show_topic_progress, name="topics"),
    path("study/<int:experiment_id>/", study.collect_consent, name="study"),
    path("study/<int:experiment_id>/survey/", study.collect_survey, name="survey"),
    path("hints/<int:decision_id>/rating/", hints.rate_hint, name="rate_hint"),
    path(
        "hints/<int:decision_id>/<slug:target>/<path:slug>/",
        hints.follow_hint_link,
        name="follow_hint",
    ),
    path(f"{QUESTION_PREFIX}-/hint/", hints.show_hint, name="hint"),
    path(f"{QUESTION_PREFIX}-/draft/", question.save_draft, name="draft"),
    path(f"{QUESTION_PREFIX}-/submit/", question.submit_program, name="submit"),
    path(f"{QUESTION_PREFIX}-/submissions/", question.list_submissions, name="history"),
    path(
        f"{QUESTION_PREFIX}-/submissions/<int:submission_id>/",
        question.show_verdict,
        name="verdict",
    ),
    path(f"{QUESTION_PREFIX}-/run/", question.start_run, name="run"),
    path(f"{QUESTION_PREFIX}-/run/<int:run_id>/", question.show_run_result, name="run_result"),
    path(
        f"{QUESTION_PREFIX}-/samples/<int:sample_number>.in",
        samples.download_sample,
        {"is_answer": False},
        name="sample_input",
    ),
    path(
        f"{QUESTION_PREFIX}-/samples/<int:sample_number>.ans",
        samples.download_sample,
        {"is_answer": True},
        name="sample_answer",
    ),
    # Last, because a question from a log may have slashes in its slug.
    path(QUESTION_PREFIX, question.show_question, name="question"),
]
