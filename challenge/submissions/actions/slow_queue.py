"""Schedules the slow queue: threads are shared between lanes, and a lane between students."""

from collections.abc import Callable
from functools import partial

from django.db.models import F

from challenge.jobs.lanes import LaneScheduler
from challenge.submissions.actions.judging import judge_leased_submission
from challenge.submissions.actions.running import execute_leased_run
from challenge.submissions.models import Status
from challenge.submissions.programs import jobs
from challenge.submissions.queries.submissions import get_next_queue_position
from judge import Budget


def run_slow_slice() -> None:
    """Run one slice of the next submission or run that the scheduler selects."""
    _scheduler.run_next_job()


def _claim_next_run() -> Callable[[], None] | None:
    """Claim the oldest slow run and return a callable that executes it, or None if none is queued.

    FIFO order is fair because each student has at most one run.
    """
    queued_ids = jobs.SLOW_RUN_JOB.filter_jobs(Status.QUEUED).values_list("pk", flat=True)
    while run_id := queued_ids.order_by("pk").first():
        if lease := jobs.SLOW_RUN_JOB.claim_job(run_id):
            return partial(execute_leased_run, lease, jobs.LONG_BUDGET)
    return None


def _claim_next_short_slice() -> Callable[[], None] | None:
    return _claim_next_submission(jobs.SHORT_BUDGET, slice_count=0)


def _claim_next_long_slice() -> Callable[[], None] | None:
    return _claim_next_submission(jobs.LONG_BUDGET, slice_count__gt=0)


def _claim_next_submission(budget: Budget, **lane_filter: int) -> Callable[[], None] | None:
    """Claim a submission matching `lane_filter`, and return a callable that judges it, or None.

    Scheduling is round-robin: a claim moves the student's other submissions to the end of the
    queue.
    """
    queued_submissions = jobs.SLOW_SUBMISSION_JOB.filter_jobs(Status.QUEUED).filter(**lane_filter)
    ordered_submissions = queued_submissions.order_by(
        F("queue_position").asc(nulls_first=True), "pk"
    )
    while submission_id := ordered_submissions.values_list("pk", flat=True).first():
        if lease := jobs.SLOW_SUBMISSION_JOB.claim_job(submission_id):
            student_submissions = queued_submissions.filter(enrolment=lease.job.enrolment_id)
            student_submissions.update(queue_position=get_next_queue_position())
            return partial(judge_leased_submission, lease, budget)
    return None


_scheduler = LaneScheduler(_claim_next_run, _claim_next_short_slice, _claim_next_long_slice)
