from rest_framework import serializers

from challenge.api import fields
from challenge.api.serializers.base import DataclassField, RequestSerializer, Serializer
from challenge.experiments.models import Consent, Stage
from challenge.experiments.queries import SurveyResult
from challenge.experiments.results import Results


class ExperimentSummarySerializer(Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    stage = serializers.ChoiceField(Stage.values)
    arms = serializers.ListField(
        child=serializers.CharField(),
        help_text="Each is named for its policy. The control is first.",
    )
    unit = serializers.CharField(help_text="The unit of randomization.")
    outcome = serializers.CharField()
    consent = serializers.ChoiceField(Consent.values)
    starts_at = serializers.DateTimeField(allow_null=True)
    ends_at = serializers.DateTimeField(allow_null=True)


class EventSerializer(Serializer):
    at = serializers.DateTimeField()
    text = serializers.CharField()
    changes_plan = serializers.BooleanField()


class ExperimentSerializer(ExperimentSummarySerializer):
    run_in_days = serializers.IntegerField()
    drawn_at = serializers.DateTimeField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True)
    simulated = serializers.BooleanField()
    summary = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="The results, in sentences."
    )
    methods = serializers.CharField(allow_null=True)
    results = DataclassField(Results, allow_null=True)
    survey = DataclassField(list[SurveyResult])
    log = EventSerializer(many=True)


class ConsentAnswerSerializer(RequestSerializer):
    student = fields.StudentIdField()
    agreed = fields.BooleanField()
