from typing import get_args

from rest_framework import serializers

from challenge.api.serializers.base import (
    Serializer,
)
from judge.verdicts import Kind


class FrameSerializer(Serializer):
    """One of the student's own lines in a traceback."""

    line = serializers.IntegerField()
    function = serializers.CharField()


class VariableSerializer(Serializer):
    name = serializers.CharField()
    type = serializers.CharField()
    shown = serializers.CharField(help_text="A shortened repr.")


class ProgramErrorSerializer(Serializer):
    """An exception, or where the program was when a limit stopped it."""

    type = serializers.CharField()
    message = serializers.CharField()
    frames = FrameSerializer(many=True, help_text="Outermost first.")
    column = serializers.IntegerField(allow_null=True)
    variables = VariableSerializer(many=True, help_text="Those of the innermost frame.")


class OutputDifferenceSerializer(Serializer):
    """The first line at which the output differs from the expected output."""

    line = serializers.IntegerField(help_text="From 1.")
    expected = serializers.CharField(allow_null=True, help_text="Null if no more was expected.")
    actual = serializers.CharField(allow_null=True, help_text="Null if the output had ended.")


class OutcomeSerializer(Serializer):
    """The result of one case."""

    kind = serializers.ChoiceField(get_args(Kind))
    case = serializers.CharField()
    is_sample = serializers.BooleanField()
    output = serializers.CharField(help_text="What was printed, without input prompts.")
    transcript = serializers.CharField(help_text="What a terminal would have shown.")
    value = serializers.CharField(allow_null=True, help_text="The repr of a call's value.")
    error = ProgramErrorSerializer(allow_null=True)
    difference = OutputDifferenceSerializer(allow_null=True)
    shortened = serializers.BooleanField(
        help_text="Whether `output`, `transcript` or `value` was truncated."
    )


class VerdictSerializer(Serializer):
    kind = serializers.ChoiceField(get_args(Kind))
    outcomes = OutcomeSerializer(many=True, help_text="One for each case run, samples first.")
    case_count = serializers.IntegerField()
    error = ProgramErrorSerializer(
        allow_null=True, help_text="Why it was not run: a syntax error or a forbidden name."
    )
