from typing import get_args

from rest_framework import serializers

from challenge.api import fields
from challenge.api.serializers.base import RequestSerializer, Serializer, add_example
from hints.hint import MAX_RUNG, Kind


@add_example(student="00417", question="week1/sum", rung=0)
class HintRequestSerializer(RequestSerializer):
    student = fields.StudentIdField()
    question = fields.QuestionIdField()
    rung = fields.IntegerField(
        min_value=0,
        max_value=MAX_RUNG,
        default=0,
        help_text="The rung that the student asked for. 0 opens nothing.",
    )
    patient = fields.BooleanField(
        default=False,
        help_text="Whether you will ask again while it is `preparing`, for a deeper diagnosis.",
    )
    explain = fields.BooleanField(default=False, help_text="Whether to add `reasons_for_staff`.")


class LinkSerializer(Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    url = serializers.CharField(allow_null=True, help_text="Null for a topic that no notes cover.")
    why = serializers.CharField()


class CounterexampleSerializer(Serializer):
    input = serializers.CharField(help_text="Standard input, or the expression of a call.")
    expected = serializers.CharField(help_text="The output, or a call's value as a literal.")


class HintSerializer(Serializer):
    """Only the rungs that the student has reached. Escape its text: it can quote their code."""

    id = serializers.IntegerField()
    status = serializers.ChoiceField(
        ["offered", "preparing", "shown"],
        help_text="`offered` is still closed: show a button that asks for rung 1.",
    )
    kind = serializers.ChoiceField(get_args(Kind))
    rung = serializers.IntegerField(help_text="How many rungs are open.")
    rungs = serializers.IntegerField(help_text="How many there are.")
    topics = LinkSerializer(many=True, help_text="What to review, best first.")
    line = serializers.IntegerField(
        allow_null=True, help_text="The line of their program to look at."
    )
    notice = serializers.CharField(help_text="What to notice there.")
    authors_hint = serializers.CharField(help_text="The question's own hint, in Markdown.")
    questions = LinkSerializer(many=True, help_text="Questions to try, or to look back at.")
    example = serializers.CharField(help_text="A worked example from the notes.")
    counterexample = CounterexampleSerializer(
        allow_null=True, help_text="On the last rung, an input that fails. Never a hidden case."
    )


class HintAnswerSerializer(Serializer):
    hint = HintSerializer(allow_null=True, help_text="Null when there is nothing to show.")
    reasons_for_staff = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Never show these to students. Until the last rung, only why it came now.",
    )


@add_example(target="topic", slug="for-loops")
class ClickSerializer(RequestSerializer):
    target = fields.ChoiceField(("topic", "question"))
    slug = fields.LineField(help_text="The `slug` of the link.")


class RatingSerializer(RequestSerializer):
    helpful = fields.BooleanField()
