from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.pagination import NewestFirstPagination
from challenge.api.serializers.mining import MiningRunSerializer, SnapshotSerializer
from challenge.api.views.base import CourseAPIView, CourseListAPIView
from challenge.nightly.actions.scheduling import request_mining_run
from challenge.nightly.models import MiningRun
from challenge.nightly.queries import get_current_snapshot


@extend_schema_view(get=extend_schema("listRuns", summary="List mining runs, newest first"))
class MiningRunListView(CourseListAPIView):
    serializer_class = MiningRunSerializer
    pagination_class = NewestFirstPagination
    throttle_scopes = {"POST": "bulk"}

    def get_queryset(self) -> QuerySet[MiningRun]:
        return self.course.mining_runs.all()

    @extend_schema(
        "startMining", summary="Start mining", request=None, responses={202: MiningRunSerializer}
    )
    def post(self, request: Request) -> Response:
        """Every course is mined each night, so this is for after a backfill. If a run is already
        waiting, you get that one. Read it until it is `finished` or `failed`.
        """
        return Response(MiningRunSerializer(request_mining_run(self.course)).data, status=202)


class MiningRunDetailView(CourseAPIView):
    @extend_schema("readRun", summary="Read a mining run", responses=MiningRunSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(MiningRunSerializer(get_object_or_404(self.course.mining_runs, pk=id)).data)


class FindingsView(CourseAPIView):
    @extend_schema("readFindings", summary="Read what mining found", responses=SnapshotSerializer)
    def get(self, request: Request) -> Response:
        """Difficulty and similarity by question, the rules in use, and the give-up point."""
        return Response(SnapshotSerializer(get_current_snapshot(self.course)).data)
