from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.pagination import NewestFirstPagination
from challenge.api.serializers.reports import (
    MentionSerializer,
    ReportSerializer,
    ReportSummarySerializer,
    ScoreSerializer,
    ScoresSavedSerializer,
)
from challenge.api.views.base import CourseAPIView, CourseListAPIView
from challenge.gradebook import actions, queries
from challenge.gradebook.actions.external import record_external_scores
from challenge.gradebook.models import Mention, Report


class ScoreBulkView(CourseAPIView):
    throttle_scopes = {"POST": "bulk"}

    @extend_schema(
        "sendScores",
        summary="Send scores from practice and exams",
        request=ScoreSerializer(many=True),
        responses={201: ScoresSavedSerializer},
    )
    def post(self, request: Request) -> Response:
        """All of them are saved, or none. A score for the same student, assessment and item
        replaces the earlier one. Marks on the course's own questions count already.
        """
        rows = self.validate_body(ScoreSerializer, many=True)
        upload = record_external_scores(self.course, rows, timezone.now())
        return Response(ScoresSavedSerializer(upload).data, status=201)


@extend_schema_view(
    get=extend_schema("listReports", summary="List finished discrepancy reports, newest first")
)
class ReportListView(CourseListAPIView):
    serializer_class = ReportSummarySerializer
    pagination_class = NewestFirstPagination
    throttle_scopes = {"POST": "bulk"}

    def get_queryset(self) -> QuerySet[Report]:
        return queries.get_ready_reports(self.course)

    @extend_schema(
        "requestReport",
        summary="Ask for a discrepancy report",
        request=None,
        responses={202: ReportSummarySerializer},
    )
    def post(self, request: Request) -> Response:
        """It compares practice with exams, topic by topic. Read it until it is `ready` or
        `failed`.
        """
        report = actions.request_report(self.course)
        return Response(ReportSummarySerializer(report).data, status=202)


class ReportDetailView(CourseAPIView):
    @extend_schema("readReport", summary="Read a discrepancy report", responses=ReportSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(ReportSerializer(get_object_or_404(self.course.reports, pk=id)).data)


@extend_schema_view(
    get=extend_schema("listMentions", summary="List the students whom a report names")
)
class MentionListView(CourseListAPIView):
    """These are for teachers: students whose practice and exams disagree most."""

    serializer_class = MentionSerializer

    def get_queryset(self) -> QuerySet[Mention]:
        report = get_object_or_404(queries.get_ready_reports(self.course), pk=self.kwargs["id"])
        return report.mentions.select_related("enrolment")
