from urllib.parse import urljoin

from django.conf import settings
from rest_framework import serializers

from challenge.api import fields
from challenge.api.serializers.base import RequestSerializer, Serializer, add_example
from challenge.courses.queries.catalogue import CourseTopic


@add_example(area="loops", description="Repeating with for")
class TopicChangeSerializer(RequestSerializer):
    area = fields.LineField(
        100,
        required=False,
        help_text="Mining looks for rules between topics that share an area or a question.",
    )
    description = fields.LineField(300, required=False)


class TopicSerializer(Serializer):
    id = serializers.CharField(source="slug")
    area = serializers.CharField()
    description = serializers.CharField()
    url = serializers.SerializerMethodField(
        help_text="The notes that hints link to, if any cover it."
    )

    def get_url(self, topic: CourseTopic) -> str | None:
        return urljoin(settings.SITE_URL, topic.note.url) if topic.note else None
