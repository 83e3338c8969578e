"""Schedules mining runs: on request, nightly, and as one retry after an interruption."""

from datetime import datetime, timedelta

from django.db import transaction

from challenge.courses.models import Course
from challenge.jobs.leases import JobType
from challenge.jobs.models import JobStatus
from challenge.nightly.models import MiningRun, Trigger

NIGHTLY_HOUR = 2
INTERRUPTED_MESSAGE = "It was interrupted, perhaps by a restart."


@transaction.atomic
def request_mining_run(course: Course, trigger: Trigger = Trigger.REQUEST) -> MiningRun:
    """Enqueue a run for `course`, or return the run that is already queued."""
    run, is_new = course.mining_runs.get_or_create(
        status=JobStatus.QUEUED, defaults={"trigger": trigger}
    )
    if is_new:
        MINING_JOB.enqueue_job(run.pk)
    return run


def start_nightly_runs(now: datetime) -> None:
    """Enqueue each course's run for the latest night before `now`, unless it already exists."""
    recent_runs = MiningRun.objects.filter(night__gte=now.date() - timedelta(days=2))
    existing_keys = set(recent_runs.values_list("course_id", "night"))
    for course in Course.objects.only("timezone"):
        night = (now.astimezone(course.zone) - timedelta(hours=NIGHTLY_HOUR)).date()
        if (course.pk, night) in existing_keys:
            continue
        # Unique constraints reject a second run for `night` and a second queued run.
        due_run = MiningRun(course=course, trigger=Trigger.NIGHTLY, night=night)
        MiningRun.objects.bulk_create([due_run], ignore_conflicts=True)
        for run in course.mining_runs.filter(night=night, status=JobStatus.QUEUED):
            MINING_JOB.enqueue_job(run.pk)


def _retry_interrupted_run(run: MiningRun) -> None:
    """Mark `run` as interrupted and enqueue a new run, so that the history shows both."""
    MiningRun.objects.filter(pk=run.pk).update(outcome=INTERRUPTED_MESSAGE)
    if run.trigger in (Trigger.NIGHTLY, Trigger.REQUEST):
        request_mining_run(run.course, Trigger.RETRY)


MINING_JOB = JobType(
    model=MiningRun,
    task="nightly.mine",
    max_attempts=1,
    related="course",
    on_failure=_retry_interrupted_run,
)
