from rest_framework import serializers

from challenge.api import fields
from challenge.api.serializers.base import RequestSerializer, Serializer, add_example


@add_example(heading="Counting with for", url="https://example.org/notes#for", topics=["for-loops"])
class SectionChangeSerializer(RequestSerializer):
    heading = fields.LineField(min_length=1, help_text="What a hint calls the link.")
    url = fields.URLField(min_length=1, help_text="Its page on your site.")
    topics = fields.TopicListField(help_text="The topics that it teaches.")


class NoteSectionSerializer(Serializer):
    id = serializers.CharField(source="slug")
    heading = serializers.CharField()
    url = serializers.CharField()
    topics = serializers.ListField(child=serializers.CharField())
