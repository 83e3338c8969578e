"""The job types of submissions, runs and rejudges, and the time budget of each slice."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from challenge.jobs import Queue
from challenge.jobs.leases import JobType
from challenge.submissions.models import Rejudge, Run, Status, Submission
from judge import Budget

LIVE_BUDGET = Budget(case_seconds=0.1, total_seconds=0.15)
"""Nearly every submission finishes within this. The rest continue in the slow queue."""
SHORT_BUDGET = Budget(case_seconds=0.5, total_seconds=0.5)
"""The first slice in the slow queue, which separates slow programs from infinite loops."""
MIN_PROGRESS_FOR_SHORT_SLICE = 0.05
"""A first slice that completed some cases, but a smaller fraction, predicts many more slices."""
LONG_BUDGET = Budget(total_seconds=1.0)
"""Every later slice. Each case has its full limit, so each slice completes at least one."""

LIVE_SUBMISSION_JOB = JobType(
    model=Submission,
    task="submissions.judge",
    queue=Queue.LIVE,
    max_attempts=5,
    lease_timeout=timedelta(seconds=10),
    resend_interval=timedelta(seconds=5),
    # `passed` selects the partial index of unjudged submissions.
    scope={"passed": None, "is_slow": False},
    related="course",
    running_status=Status.JUDGING,
    failed_status=Status.FAULT,
)
SLOW_SUBMISSION_JOB = replace(
    LIVE_SUBMISSION_JOB,
    task="submissions.run_slow_slice",
    queue=Queue.SLOW,
    scope={"passed": None, "is_slow": True},
    task_selects_job=True,
)
LIVE_RUN_JOB = JobType(
    model=Run,
    task="submissions.run",
    queue=Queue.LIVE,
    max_attempts=2,
    lease_timeout=LIVE_SUBMISSION_JOB.lease_timeout,
    resend_interval=LIVE_SUBMISSION_JOB.resend_interval,
    scope={"is_slow": False},
    related="enrolment",
    running_status=Status.JUDGING,
    failed_status=Status.FAULT,
)
SLOW_RUN_JOB = replace(
    LIVE_RUN_JOB,
    task=SLOW_SUBMISSION_JOB.task,
    queue=Queue.SLOW,
    scope={"is_slow": True},
    task_selects_job=True,
)


def _close_failed_rejudge(rejudge: Rejudge) -> None:
    """Mark `rejudge` as finished with an error, so that the Edit page offers a retry."""
    rejudge_queryset = Rejudge.objects.filter(pk=rejudge.pk)
    rejudge_queryset.update(finished_at=timezone.now(), error_count=rejudge.error_count + 1)


REJUDGE_JOB = JobType(
    model=Rejudge, task="submissions.rejudge", related="question", on_failure=_close_failed_rejudge
)
