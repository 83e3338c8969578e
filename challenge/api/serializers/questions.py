from typing import Any, get_args

from rest_framework import serializers

from challenge.api import fields
from challenge.api.serializers.base import RequestSerializer, Serializer, add_example
from challenge.courses.course_format.question import (
    CPU_SECONDS_RANGE,
    LIMIT_RANGES,
    MAX_ATTEMPTS,
    MAX_CASES,
)
from challenge.courses.course_format.values import MAX_WEEK_NUMBER
from challenge.courses.models import Question
from judge import spec


def _build_limit_field(limit_name: str) -> fields.IntegerField:
    minimum, maximum = LIMIT_RANGES[limit_name]
    return fields.IntegerField(
        min_value=minimum, max_value=maximum, default=getattr(spec.Limits(), limit_name)
    )


class CaseSerializer(RequestSerializer):
    name = fields.StringField(
        fields.WORD,
        max_length=80,
        help_text="Students see a case only if its name starts with `sample`.",
    )
    input = fields.StringField(
        fields.TEXT, help_text="Standard input, or the expression of a call."
    )
    expected = fields.StringField(
        fields.TEXT, help_text="The output, or a call's value as a literal."
    )
    is_call = fields.BooleanField(default=False)


class LimitsSerializer(RequestSerializer):
    """What one case may use."""

    cpu_seconds = fields.FloatField(
        min_value=CPU_SECONDS_RANGE[0],
        max_value=CPU_SECONDS_RANGE[1],
        default=spec.Limits.cpu_seconds,
    )
    memory_mb = _build_limit_field("memory_mb")
    output_kb = _build_limit_field("output_kb")
    disk_mb = _build_limit_field("disk_mb")


@add_example(
    title="Add two numbers",
    topics=["input", "arithmetic"],
    url="https://example.org/week1/sum",
    statement="Read two numbers and print their sum.",
    solution="print(int(input()) + int(input()))",
    cases=[{"name": "sample", "input": "2\n3\n", "expected": "5\n"}],
)
class QuestionChangeSerializer(RequestSerializer):
    title = fields.LineField(min_length=1, required=False, help_text="The id at first.")
    week = fields.IntegerField(
        min_value=0, max_value=MAX_WEEK_NUMBER, required=False, help_text="1 at first."
    )
    topics = fields.TopicListField(required=False, help_text="The main topic first.")
    difficulty = fields.ChoiceField(
        ("easy", "medium", "hard", ""), required=False, help_text="Your estimate."
    )
    url = fields.URLField(required=False, help_text="Its page on your site.")
    hint = fields.TextField(required=False, help_text="Your fixed hint, in Markdown.")
    exam = fields.BooleanField(
        required=False, help_text="An exam question gets no hints and is not mined."
    )
    attempts = fields.IntegerField(
        min_value=1, max_value=MAX_ATTEMPTS, required=False, help_text="At an exam judged here."
    )
    opened_by_staff = fields.BooleanField(
        required=False, help_text="Open whatever its week's dates are. For exams."
    )
    retired = fields.BooleanField(
        required=False, help_text="No longer open or suggested. Its history stays."
    )
    statement = fields.TextField(required=False, help_text="In Markdown.")
    solution = fields.TextField(required=False, help_text="It must pass the cases.")
    cases = fields.ListField(child=CaseSerializer(), max_length=MAX_CASES, required=False)
    prelude = fields.TextField(
        required=False, help_text="Python that runs before the student's program."
    )
    forbidden = fields.ListField(
        child=fields.StringField(fields.TEXT, max_length=100),
        max_length=200,
        required=False,
        help_text="Names that it may not use.",
    )
    comparison = fields.ChoiceField(
        get_args(spec.Comparison), required=False, help_text="How output is compared."
    )
    limits = LimitsSerializer(required=False)

    def validate_cases(self, cases: list[dict[str, Any]]) -> tuple[spec.Case, ...]:
        return tuple(
            spec.Case(
                case["name"],
                case["input"],
                case["expected"],
                spec.CaseKind.CALL if case["is_call"] else spec.CaseKind.STDIN,
            )
            for case in cases
        )

    def validate_limits(self, limits: dict[str, Any]) -> spec.Limits:
        return spec.Limits(**limits)


class QuestionSerializer(Serializer):
    """The solution and the cases are never returned."""

    id = serializers.CharField(source="slug")
    title = serializers.CharField()
    week = serializers.IntegerField()
    topics = serializers.ListField(child=serializers.CharField())
    difficulty = serializers.CharField()
    url = serializers.CharField()
    hint = serializers.CharField()
    exam = serializers.BooleanField()
    attempts = serializers.IntegerField()
    opened_by_staff = serializers.BooleanField()
    retired = serializers.BooleanField()
    statement = serializers.CharField()
    case_count = serializers.SerializerMethodField(help_text="With none, it cannot be judged here.")
    warning = serializers.SerializerMethodField(
        help_text="After saving, why the solution was not judged."
    )

    def get_case_count(self, question: Question) -> int:
        return len(question.spec.cases)

    def get_warning(self, question: Question) -> str:
        return str(self.context.get("warning", ""))
