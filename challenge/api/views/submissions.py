from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.queries import get_student_submissions
from challenge.api.serializers.submissions import (
    NewSubmissionSerializer,
    ReceiptSerializer,
    SubmissionQuerySerializer,
    SubmissionSerializer,
    SubmissionSummarySerializer,
)
from challenge.api.views.base import CourseAPIView, CourseListAPIView
from challenge.submissions.actions.external import ExternalSubmission, receive_submissions
from challenge.submissions.models import Submission


@extend_schema_view(get=extend_schema("listSubmissions", summary="List submissions"))
class SubmissionListView(CourseListAPIView):
    """In the order in which they arrived."""

    serializer_class = SubmissionSummarySerializer
    query_serializer_class = SubmissionQuerySerializer
    extra_error_statuses = {"POST": [409]}

    def get_queryset(self) -> QuerySet[Submission]:
        submissions = get_student_submissions(
            self.course, self.query.get("student"), self.query.get("question")
        )
        return submissions.defer("code", "stored_verdict")

    @extend_schema(
        "sendSubmission",
        summary="Send a submission",
        request=NewSubmissionSerializer,
        responses={201: ReceiptSerializer},
    )
    def post(self, request: Request) -> Response:
        """With `passed`, it is recorded as you marked it. Without, its `code` is judged here: read
        the submission until its `status` is `judged` or `fault`. Submissions may arrive late and
        in any order, since `time` orders a student's history.
        """
        external_submission = ExternalSubmission(**self.validate_body(NewSubmissionSerializer))
        (receipt,) = receive_submissions(self.course, [external_submission], timezone.now())
        return Response(ReceiptSerializer(receipt).data, status=201)


class SubmissionBulkView(CourseAPIView):
    throttle_scopes = {"POST": "bulk"}
    extra_error_statuses = {"POST": [409]}

    @extend_schema(
        "sendSubmissions",
        summary="Send many submissions",
        request=NewSubmissionSerializer(many=True),
        responses={201: ReceiptSerializer(many=True)},
    )
    def post(self, request: Request) -> Response:
        """All of them are stored, or none. Those without a `time` keep the order of the list. At
        most 100 of them can be for judging here.
        """
        external_submissions = [
            ExternalSubmission(**row)
            for row in self.validate_body(NewSubmissionSerializer, many=True)
        ]
        receipts = receive_submissions(self.course, external_submissions, timezone.now())
        return Response(ReceiptSerializer(receipts, many=True).data, status=201)


class SubmissionDetailView(CourseAPIView):
    @extend_schema("readSubmission", summary="Read a submission", responses=SubmissionSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Of a hidden case, the verdict gives only the kind of failure and the line."""
        submission = get_object_or_404(get_student_submissions(self.course), pk=id)
        return Response(SubmissionSerializer(submission).data)
