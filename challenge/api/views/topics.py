from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api import fields
from challenge.api.pagination import SequencePagination
from challenge.api.serializers.topics import TopicChangeSerializer, TopicSerializer
from challenge.api.views.base import CourseAPIView, CourseListAPIView
from challenge.courses.actions import external_content
from challenge.courses.content.topics import slugify_topic
from challenge.courses.queries.catalogue import get_catalogue


@extend_schema_view(get=extend_schema("listTopics", summary="List topics"))
class TopicListView(CourseListAPIView):
    """The built-in Python topics and the course's own, in teaching order."""

    serializer_class = TopicSerializer
    pagination_class = SequencePagination

    def get_queryset(self) -> Any:
        return list(get_catalogue(self.course).topics.values())


class TopicDetailView(CourseAPIView):
    id_field = fields.TopicIdField()

    @extend_schema("readTopic", summary="Read a topic", responses=TopicSerializer)
    def get(self, request: Request, id: str) -> Response:
        if topic := get_catalogue(self.course).topics.get(slugify_topic(id)):
            return Response(TopicSerializer(topic).data)
        raise Http404

    @extend_schema(
        "saveTopic",
        summary="Create or update a topic",
        request=TopicChangeSerializer,
        responses=TopicSerializer,
    )
    def put(self, request: Request, id: str) -> Response:
        """Create topics in the order that you teach them. An id is stored in lower case, with
        hyphens for spaces and underscores, and may not hold `,`, `;` or `|`.
        """
        topic = external_content.save_topic(
            self.course, id, self.validate_body(TopicChangeSerializer)
        )
        return Response(TopicSerializer(topic).data)
