"""Claim, heartbeat, retry cap and requeue, for every kind of background job.

A kind of job is a `LeasedJob` model, a `JobType`, and a task that calls an action such as:

    if lease := EXPORT_JOB.claim_job(export_id):
        with lease:
            lease.update_job(status=JobStatus.FINISHED, result=build_export(lease.job))
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Self

from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from challenge.common.sql import fetch_instance, fetch_rows
from challenge.jobs import Queue, enqueue_task, heartbeat
from challenge.jobs.clock import ClockMonitor
from challenge.jobs.models import JobStatus, LeasedJob

MAX_RESENT_MESSAGES = 1000
CLOCK_STEP_GRACE_HEARTBEATS = 3
"""After a clock step, no lease expires until its holder has had time for this many heartbeats."""
# Plain SQL, because every verdict executes it.
CLAIM_SQL = """
    UPDATE {table} SET status = %s, heartbeat_at = %s, attempt_count = attempt_count + 1
    WHERE id = %s AND status = 'queued'{scope} RETURNING attempt_count
"""

JOB_TYPES: list[JobType[LeasedJob]] = []
_clock_monitor = ClockMonitor()


@dataclass(frozen=True, kw_only=True)
class JobType[M: LeasedJob]:
    """Registers itself in `JOB_TYPES`, so a `tasks` module must import each definition."""

    model: type[M]
    task: str
    queue: Queue = Queue.BATCH
    max_attempts: int = 3
    lease_timeout: timedelta = timedelta(minutes=2)
    """The lease of a running job expires after this long without a heartbeat."""
    resend_interval: timedelta = timedelta(minutes=1)
    """The message of a job that stays queued for this long is resent."""
    scope: Mapping[str, object] = field(default_factory=dict)
    """The column values that make a row of `model` a job of this type."""
    related: str | None = None
    """A non-null foreign key to load with a claimed job."""
    running_status: str = JobStatus.RUNNING
    failed_status: str = JobStatus.FAILED
    task_selects_job: bool = False
    """The task takes no id and selects the next job itself, so its messages are interchangeable."""
    on_failure: Callable[[M], object] | None = None
    """Called in the transaction that marks a job as failed after `max_attempts`."""

    def __post_init__(self) -> None:
        JOB_TYPES.append(self)  # type: ignore[arg-type]

    def filter_jobs(self, *statuses: str) -> QuerySet[M]:
        return QuerySet(self.model).filter(status__in=statuses, **self.scope)

    def enqueue_job(self, job_id: int) -> None:
        """Send the task message for `job_id` when the current transaction commits."""
        enqueue_task(self.task, *(() if self.task_selects_job else (job_id,)), queue=self.queue)

    def start_job(self, job: M) -> Lease[M]:
        """Insert `job` as already claimed, for work that runs in the calling process."""
        job.status, job.attempt_count = self.running_status, 1
        job.save(force_insert=True)
        return Lease(self, job)

    def claim_job(self, job_id: int) -> Lease[M] | None:
        """Return a lease on `job_id`, or None if it is not queued, as after a duplicate message."""
        table_name = self.model._meta.db_table
        scope_values = [value for value in self.scope.values() if value is not None]
        scope_sql = "".join(
            f" AND {column} IS NULL" if value is None else f" AND {column} = %s"
            for column, value in self.scope.items()
        )
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        sql = CLAIM_SQL.format(table=table_name, scope=scope_sql)
        for (attempt_count,) in fetch_rows(sql, self.running_status, now, job_id, *scope_values):
            # The row may be deleted at any time, for example by an erasure.
            if job := fetch_instance(
                self.model, f"{table_name}.id = %s", job_id, related=self.related
            ):
                job.attempt_count = attempt_count
                return Lease(self, job)
        return None

    def requeue_stale_jobs(self) -> None:
        """Release expired leases, and resend the messages that the broker may have lost."""
        grace_seconds = CLOCK_STEP_GRACE_HEARTBEATS * heartbeat.INTERVAL_SECONDS
        # The cutoff is read before the clock is checked, so a step between the two is detected.
        expired_jobs = _filter_stale(self.filter_jobs(self.running_status), self.lease_timeout)
        if _clock_monitor.get_seconds_since_step() >= grace_seconds:
            for job in expired_jobs:
                if Lease(self, job).release_job(heartbeat_at=job.heartbeat_at):
                    self.enqueue_job(job.pk)
        self._resend_messages()

    def _resend_messages(self) -> None:
        # While interchangeable messages are being consumed, a long wait does not indicate a dropped
        # message.
        if self.task_selects_job and self.filter_jobs(self.running_status).exists():
            return
        stale_jobs = _filter_stale(self.filter_jobs(JobStatus.QUEUED), self.resend_interval)
        oldest_jobs = stale_jobs.order_by("heartbeat_at")[:MAX_RESENT_MESSAGES]
        if job_ids := list(oldest_jobs.values_list("pk", flat=True)):
            stale_jobs.filter(pk__in=job_ids).update(heartbeat_at=timezone.now())
        for job_id in job_ids:
            self.enqueue_job(job_id)


class Lease[M: LeasedJob]:
    """One attempt at a job. A `with` block sends heartbeats, and releases the job if it raises."""

    def __init__(self, job_type: JobType[M], job: M) -> None:
        self.job_type, self.job = job_type, job
        self._exit_stack = ExitStack()

    def __enter__(self) -> Self:
        self._exit_stack.enter_context(heartbeat.send_heartbeats(self.update_job))
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._exit_stack.close()
        if error_type:
            # If the release fails with a database error, the lease expires instead.
            with suppress(Error):
                self.release_job()

    def update_job(self, **changes: object) -> bool:
        """Write `changes` and a heartbeat. Return False without writing if the lease expired."""
        return bool(self._filter_leased_row().update(heartbeat_at=timezone.now(), **changes))

    def requeue_job(self, next_type: JobType[M] | None = None, **changes: object) -> bool:
        """Write `changes`, reset `attempt_count` and requeue the job as `next_type`, if set.

        Return False without writing if the lease expired.
        """
        if is_held := self.update_job(status=JobStatus.QUEUED, attempt_count=0, **changes):
            (next_type or self.job_type).enqueue_job(self.job.pk)
        return is_held

    def release_job(self, **conditions: object) -> bool:
        """Release the lease if the row matches `conditions`, and return whether it is requeued.

        No task message is sent.
        """
        has_attempts_left = self.job.attempt_count < self.job_type.max_attempts
        status = JobStatus.QUEUED if has_attempts_left else self.job_type.failed_status
        with transaction.atomic():
            job_queryset = self._filter_leased_row().filter(**conditions)
            is_released = bool(job_queryset.update(status=status, heartbeat_at=timezone.now()))
            if is_released and not has_attempts_left and self.job_type.on_failure:
                self.job_type.on_failure(self.job)
        return is_released and has_attempts_left

    def _filter_leased_row(self) -> QuerySet[M]:
        running_jobs = self.job_type.filter_jobs(self.job_type.running_status)
        return running_jobs.filter(pk=self.job.pk, attempt_count=self.job.attempt_count)


def requeue_stale_jobs() -> None:
    for job_type in JOB_TYPES:
        job_type.requeue_stale_jobs()


def _filter_stale[M: LeasedJob](jobs: QuerySet[M], timeout: timedelta) -> QuerySet[M]:
    """Return `jobs` whose heartbeat is more than `timeout` in the past or in the future."""
    now = timezone.now()
    return jobs.exclude(heartbeat_at__range=(now - timeout, now + timeout))
