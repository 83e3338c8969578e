from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api import fields
from challenge.api.serializers.questions import QuestionChangeSerializer, QuestionSerializer
from challenge.api.views.base import CourseAPIView, CourseListAPIView
from challenge.courses.actions import external_content
from challenge.courses.models import Question
from challenge.submissions.actions.course_updates import recompute_marks_on_change


@extend_schema_view(get=extend_schema("listQuestions", summary="List questions"))
class QuestionListView(CourseListAPIView):
    serializer_class = QuestionSerializer

    def get_queryset(self) -> QuerySet[Question]:
        return self.course.questions.all()


class QuestionDetailView(CourseAPIView):
    id_field = fields.QuestionIdField()

    @extend_schema("readQuestion", summary="Read a question", responses=QuestionSerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(QuestionSerializer(get_object_or_404(self.course.questions, slug=id)).data)

    @extend_schema(
        "saveQuestion",
        summary="Create or update a question",
        request=QuestionChangeSerializer,
        responses=QuestionSerializer,
    )
    def put(self, request: Request, id: str) -> Response:
        """If you mark it yourself, `topics` and `url` are enough. With `cases` and a Python
        `solution`, Hintwise can judge submissions and say more about what went wrong in them. It
        is then saved only if the solution passes.
        """
        changes = self.validate_body(QuestionChangeSerializer)
        values, warning = external_content.validate_question_changes(self.course, id, changes)
        with recompute_marks_on_change(self.course.slug):
            question = external_content.save_question(self.course, id, values)
        return Response(QuestionSerializer(question, context={"warning": warning}).data)
