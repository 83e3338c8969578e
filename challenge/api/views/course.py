from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.serializers.course import CourseSerializer
from challenge.api.views.base import CourseAPIView


class CourseView(CourseAPIView):
    @extend_schema("readCourse", summary="Read the token's course", responses=CourseSerializer)
    def get(self, request: Request) -> Response:
        """A quick way to check that a token works."""
        return Response(CourseSerializer(self.course).data)
