from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from challenge.api import fields
from challenge.api.serializers.base import (
    BulkSerializer,
    DataclassField,
    RequestSerializer,
    Serializer,
    add_example,
)
from challenge.gradebook import exports
from challenge.gradebook.models import Report
from mining.discrepancy.results import MatrixSummary, PracticeRow, TopicRow

MAX_POINTS = 1e9


@add_example(
    student="00417", assessment="Lab 1", kind="formative", topics=["for-loops"], score=7, max=10
)
class ScoreSerializer(RequestSerializer):
    student = fields.StudentIdField()
    assessment = fields.LineField(min_length=1, help_text="The name of the lab, quiz or exam.")
    kind = fields.ChoiceField(("formative", "summative"))
    topics = fields.TopicListField(min_length=1, help_text="New ones are added to the course.")
    score = fields.FloatField(
        min_value=0, max_value=MAX_POINTS, allow_null=True, help_text="Null for an absence."
    )
    max = fields.FloatField(min_value=0, max_value=MAX_POINTS, help_text="The maximum score.")
    item = fields.LineField(default="", help_text="The part of the assessment, if it has parts.")
    time = fields.DateTimeField(allow_null=True, default=None)

    class Meta:
        list_serializer_class = BulkSerializer


class ScoresSavedSerializer(Serializer):
    scores = serializers.IntegerField()
    students = serializers.IntegerField()


class FiguresSerializer(Serializer):
    students = serializers.IntegerField()
    exams = serializers.ListField(child=serializers.CharField())
    threshold = serializers.FloatField()
    topics = DataclassField(list[TopicRow], help_text="Highest discrepancy first.")
    matrices = DataclassField(list[MatrixSummary])
    practice = DataclassField(list[PracticeRow], help_text="Lowest mean first.")
    cautions = serializers.ListField(child=serializers.CharField())


class ReportSummarySerializer(Serializer):
    id = serializers.IntegerField()
    status = serializers.ChoiceField(Report.Status.values)
    as_of = serializers.DateTimeField()
    week = serializers.DateField(allow_null=True, help_text="The Monday of a weekly report.")
    finding = serializers.CharField(help_text="The main result, in a sentence.")


class ReportSerializer(ReportSummarySerializer):
    figures = serializers.SerializerMethodField(help_text="Null until it is `ready`.")

    @extend_schema_field(FiguresSerializer(allow_null=True))
    def get_figures(self, report: Report) -> dict[str, Any] | None:
        if report.status != Report.Status.READY:
            return None
        return FiguresSerializer(exports.serialize_report(report)).data


class MentionSerializer(Serializer):
    student = serializers.CharField(source="enrolment.external_id")
    listing = serializers.CharField(help_text="`talk-to`, or an outlier's group.")
    figures = serializers.DictField()
