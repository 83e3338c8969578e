from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.pagination import NewestFirstPagination
from challenge.api.queries import get_started_experiments
from challenge.api.serializers.experiments import (
    ConsentAnswerSerializer,
    ExperimentSerializer,
    ExperimentSummarySerializer,
)
from challenge.api.views.base import CourseAPIView, CourseListAPIView
from challenge.courses.actions.external_students import get_or_create_student
from challenge.experiments import queries
from challenge.experiments.actions import record_consent
from challenge.experiments.models import Experiment


@extend_schema_view(get=extend_schema("listExperiments", summary="List experiments, newest first"))
class ExperimentListView(CourseListAPIView):
    serializer_class = ExperimentSummarySerializer
    pagination_class = NewestFirstPagination

    def get_queryset(self) -> QuerySet[Experiment]:
        return self.course.experiments.defer("stored_results")


class ExperimentDetailView(CourseAPIView):
    @extend_schema(
        "readExperiment",
        summary="Read an experiment's plan and results",
        responses=ExperimentSerializer,
    )
    def get(self, request: Request, id: int) -> Response:
        """These are totals. They name no student, and say nothing of who is in which arm."""
        experiment = get_object_or_404(self.course.experiments, pk=id)
        return Response(ExperimentSerializer(queries.serialize_experiment(experiment)).data)


class ConsentView(CourseAPIView):
    @extend_schema(
        "recordConsent",
        summary="Record whether a student agrees to take part",
        request=ConsentAnswerSerializer,
        responses={204: None},
    )
    def post(self, request: Request, id: int) -> Response:
        """Your students never see Hintwise's own notice, so tell them of the study and send their
        answers here. They may withdraw at any time.
        """
        body = self.validate_body(ConsentAnswerSerializer)
        experiment = get_object_or_404(get_started_experiments(self.course), pk=id)
        with transaction.atomic():
            student = get_or_create_student(self.course, body["student"])
            record_consent(experiment, student, body["agreed"], timezone.now())
        return Response(status=204)
