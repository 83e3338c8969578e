"""Prometheus metrics, computed from the database so that all web processes agree."""

from datetime import timedelta

from django.db.models import Count, Max, Min
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST as CONTENT_TYPE
from prometheus_client import CollectorRegistry, Gauge, generate_latest

from challenge.jobs import is_broker_available
from challenge.nightly.models import Snapshot
from challenge.submissions.models import Origin, Status, Submission

__all__ = ["CONTENT_TYPE", "render_metrics"]

RECENT_WINDOW = timedelta(minutes=5)
MAX_RECENT_SUBMISSIONS = 50_000


def render_metrics() -> bytes:
    registry, now = CollectorRegistry(), timezone.now()

    def create_gauge(name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"hintwise_{name}", description, labels, registry=registry)

    unjudged_submissions = Submission.objects.filter(passed=None)
    counts_by_status = dict(unjudged_submissions.values_list("status").annotate(Count("id")))
    status_gauge = create_gauge("submissions_unjudged", "Submissions with no verdict.", "status")
    for status in (Status.QUEUED, Status.JUDGING, Status.FAULT):
        status_gauge.labels(status).set(counts_by_status.get(status, 0))
    oldest_submitted_at = (
        unjudged_submissions.exclude(status=Status.FAULT).aggregate(oldest=Min("submitted_at"))[
            "oldest"
        ]
        or now
    )
    create_gauge("oldest_wait_seconds", "The longest wait now.").set(
        (now - oldest_submitted_at).total_seconds()
    )

    max_id = Submission.objects.aggregate(id=Max("id", default=0))["id"]
    judged_submissions = Submission.objects.filter(
        pk__gt=max_id - MAX_RECENT_SUBMISSIONS, origin=Origin.SITE, passed__isnull=False
    )
    timestamp_pairs = judged_submissions.filter(submitted_at__gt=now - RECENT_WINDOW).values_list(
        "submitted_at", "heartbeat_at"
    )
    latencies = sorted(
        (judged_at - submitted_at).total_seconds()
        for submitted_at, judged_at in timestamp_pairs
        if submitted_at and judged_at
    )
    create_gauge("recent_verdicts", "Verdicts on the last five minutes' submissions.").set(
        len(latencies)
    )
    latency_gauge = create_gauge(
        "verdict_seconds", "From arrival to verdict, among those.", "quantile"
    )
    for quantile in (0.5, 0.95) if latencies else ():
        latency_gauge.labels(quantile).set(latencies[int(quantile * len(latencies))])

    age_gauge = create_gauge("snapshot_age_seconds", "Since the course was last mined.", "course")
    for course_slug, mined_at in Snapshot.objects.values_list("course__slug").annotate(
        Max("mined_at")
    ):
        age_gauge.labels(course_slug).set((now - mined_at).total_seconds())
    create_gauge("broker_up", "Whether tasks can be queued.").set(is_broker_available())
    return generate_latest(registry)
