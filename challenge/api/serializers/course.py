from rest_framework import serializers

from challenge.api.serializers.base import (
    Serializer,
)


class CourseSerializer(Serializer):
    id = serializers.CharField(source="slug")
    title = serializers.CharField()
    timezone = serializers.CharField()
    policy = serializers.CharField(help_text="How hints are chosen, outside an experiment.")
    simulated = serializers.BooleanField(
        source="is_simulated", help_text="Whether its students and results are simulated."
    )
