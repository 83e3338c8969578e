from rest_framework import serializers

from challenge.api import fields
from challenge.api.serializers.base import (
    BulkSerializer,
    RequestSerializer,
    Serializer,
    add_example,
)
from challenge.courses.models import Enrolment


@add_example(school="North School", classroom="Year 9")
class StudentChangeSerializer(RequestSerializer):
    name = fields.LineField(required=False, help_text="Only teachers see it. Hints do not need it.")
    school = fields.LineField(
        required=False, help_text="Its name. A change of school clears the class."
    )
    classroom = fields.LineField(required=False, help_text="The name of their class.")


@add_example(id="00417", school="North School", classroom="Year 9")
class StudentRowSerializer(StudentChangeSerializer):
    id = fields.StudentIdField()

    class Meta:
        list_serializer_class = BulkSerializer


class StudentSerializer(Serializer):
    id = serializers.CharField(source="external_id")
    name = serializers.CharField()
    school = serializers.SerializerMethodField()
    classroom = serializers.SerializerMethodField()

    def get_school(self, student: Enrolment) -> str:
        return str(student.school or "")

    def get_classroom(self, student: Enrolment) -> str:
        return str(student.classroom or "")
