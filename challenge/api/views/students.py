from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api import fields
from challenge.api.queries import get_students_with_classes
from challenge.api.serializers.students import (
    StudentChangeSerializer,
    StudentRowSerializer,
    StudentSerializer,
)
from challenge.api.views.base import CourseAPIView, CourseListAPIView
from challenge.courses.actions.external_students import save_students
from challenge.courses.models import Enrolment
from challenge.courses.queries import get_students
from challenge.privacy.actions.erasure import erase_student


@extend_schema_view(get=extend_schema("listStudents", summary="List students"))
class StudentListView(CourseListAPIView):
    serializer_class = StudentSerializer
    throttle_scopes = {"POST": "bulk"}

    def get_queryset(self) -> QuerySet[Enrolment]:
        return get_students_with_classes(self.course)

    @extend_schema(
        "saveStudents",
        summary="Create or update many students",
        request=StudentRowSerializer(many=True),
        responses={204: None},
    )
    def post(self, request: Request) -> Response:
        """All of them are saved, or none."""
        save_students(self.course, self.validate_body(StudentRowSerializer, many=True))
        return Response(status=204)


class StudentDetailView(CourseAPIView):
    id_field = fields.StudentIdField()
    throttle_scopes = {"DELETE": "bulk"}
    extra_error_statuses = {"DELETE": [403]}

    @extend_schema("readStudent", summary="Read a student", responses=StudentSerializer)
    def get(self, request: Request, id: str) -> Response:
        student = get_object_or_404(get_students_with_classes(self.course), external_id=id)
        return Response(StudentSerializer(student).data)

    @extend_schema(
        "saveStudent",
        summary="Create or update a student",
        request=StudentChangeSerializer,
        responses=StudentSerializer,
    )
    def put(self, request: Request, id: str) -> Response:
        """This is optional: a student is enrolled when a submission, hint or score first names
        them. Schools and classes decide which teachers see whom, and how experiments assign arms.
        """
        changes = self.validate_body(StudentChangeSerializer)
        (student,) = save_students(self.course, [changes | {"id": id}])
        return Response(StudentSerializer(student).data)

    @extend_schema("eraseStudent", summary="Erase a student", responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Removes all that the course holds about them, from mined results and stored reports
        too. It cannot be undone. A student who signs in to Hintwise can be erased only by a
        teacher.
        """
        student = get_object_or_404(get_students(self.course), external_id=id)
        if student.user_id is not None:
            raise PermissionDenied(
                "This student signs in to Hintwise, so a teacher must erase them."
            )
        erase_student(student)
        return Response(status=204)
