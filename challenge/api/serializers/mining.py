from rest_framework import serializers

from challenge.api.serializers.base import (
    DataclassField,
    Serializer,
)
from challenge.jobs.models import JobStatus
from mining.classic.findings import Findings


class MiningRunSerializer(Serializer):
    id = serializers.IntegerField()
    status = serializers.ChoiceField(JobStatus.values)
    step = serializers.CharField()
    percent = serializers.IntegerField()
    outcome = serializers.CharField(help_text="What it found, or why it failed.")
    created_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)


class SnapshotSerializer(Serializer):
    mined_at = serializers.DateTimeField(
        allow_null=True, help_text="Null, with defaults, before the first run."
    )
    findings = DataclassField(Findings)
