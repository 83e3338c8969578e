from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from challenge.api import fields
from challenge.api.pagination import PageQuerySerializer
from challenge.api.serializers.base import (
    BulkSerializer,
    RequestSerializer,
    Serializer,
    add_example,
)
from challenge.api.serializers.verdicts import VerdictSerializer
from challenge.submissions.models import Status, Submission
from judge import for_student


@add_example(
    key="s-90210",
    student="00417",
    question="week1/sum",
    passed=False,
    code="print(input() + input())",
    time="2026-09-07T10:15:00+01:00",
)
class NewSubmissionSerializer(RequestSerializer):
    key = fields.IdField(200, help_text="Your id for the submission. Resending it is harmless.")
    student = fields.StudentIdField()
    question = fields.QuestionIdField()
    passed = fields.BooleanField(
        allow_null=True, default=None, help_text="Leave out to have it judged here."
    )
    score = fields.FloatField(
        min_value=0,
        max_value=1,
        allow_null=True,
        default=None,
        help_text="By default, 1 for a pass and 0 otherwise.",
    )
    code = fields.TextField(default="", help_text="Any language, if you marked it.")
    time = fields.DateTimeField(
        allow_null=True, default=None, help_text="With its offset. By default, now."
    )

    class Meta:
        list_serializer_class = BulkSerializer


class SubmissionQuerySerializer(PageQuerySerializer):
    student = fields.StudentIdField(required=False)
    question = fields.QuestionIdField(required=False)


class ReceiptSerializer(Serializer):
    id = serializers.IntegerField(source="submission_id")
    key = serializers.CharField()
    is_new = serializers.BooleanField(help_text="False if it had been sent before.")


class SubmissionSummarySerializer(Serializer):
    id = serializers.IntegerField()
    key = serializers.CharField(help_text="Empty for one that did not come through the API.")
    student = serializers.CharField(source="external_id")
    question = serializers.CharField(source="question_slug")
    time = serializers.DateTimeField(source="submitted_at", allow_null=True)
    status = serializers.ChoiceField(
        Status.values, help_text="`fault` is the judge's error, and never counts as a failure."
    )
    passed = serializers.BooleanField(allow_null=True, help_text="Null until there is a verdict.")
    score = serializers.FloatField(allow_null=True)
    late = serializers.BooleanField()


class SubmissionSerializer(SubmissionSummarySerializer):
    code = serializers.CharField()
    verdict = serializers.SerializerMethodField(
        help_text="If it was judged here. Safe to show its student."
    )

    @extend_schema_field(VerdictSerializer(allow_null=True))
    def get_verdict(self, submission: Submission) -> dict[str, Any] | None:
        verdict = submission.verdict
        return VerdictSerializer(for_student(verdict)).data if verdict else None
