from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api import fields
from challenge.api.serializers.notes import NoteSectionSerializer, SectionChangeSerializer
from challenge.api.views.base import CourseAPIView, CourseListAPIView
from challenge.courses.actions import external_content
from challenge.courses.models import NoteSection


@extend_schema_view(get=extend_schema("listSections", summary="List note sections"))
class SectionListView(CourseListAPIView):
    serializer_class = NoteSectionSerializer

    def get_queryset(self) -> QuerySet[NoteSection]:
        return self.course.note_sections.all()


class SectionDetailView(CourseAPIView):
    id_field = fields.IdField(help_text="Your id for the note section.")

    @extend_schema("readSection", summary="Read a note section", responses=NoteSectionSerializer)
    def get(self, request: Request, id: str) -> Response:
        section = get_object_or_404(self.course.note_sections, slug=id)
        return Response(NoteSectionSerializer(section).data)

    @extend_schema(
        "saveSection",
        summary="Create or update a note section",
        request=SectionChangeSerializer,
        responses=NoteSectionSerializer,
    )
    def put(self, request: Request, id: str) -> Response:
        """A hint about a topic links to the first section that teaches it. Notes written in
        Hintwise come before these, and the built-in Python notes after.
        """
        changes = self.validate_body(SectionChangeSerializer)
        section = external_content.save_note_section(self.course, id, changes)
        return Response(NoteSectionSerializer(section).data)

    @extend_schema("deleteSection", summary="Delete a note section", responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        external_content.delete_note_section(get_object_or_404(self.course.note_sections, slug=id))
        return Response(status=204)
