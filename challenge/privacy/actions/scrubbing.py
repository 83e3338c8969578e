"""Remove the copies of erased rows from SQLite's free pages and write-ahead log."""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from challenge.jobs.leases import JobType, Lease
from challenge.jobs.models import JobStatus
from challenge.privacy.models import Erasure
from challenge.submissions.models import Submission

SCRUB_JOB = JobType(
    model=Erasure, task="privacy.scrub", max_attempts=5, resend_interval=timedelta(seconds=15)
)
# VACUUM blocks every writer, so the background job waits for this period without submissions.
MIN_IDLE_TIME = timedelta(seconds=30)
MAX_DEFERRAL = timedelta(hours=6)
CHECKPOINT_TIMEOUT_MS = 3000


def scrub_database_when_idle(erasure_id: int) -> None:
    """Run the scrub job `erasure_id` if the site is idle or `MAX_DEFERRAL` has elapsed.

    Otherwise the job remains queued and is resent later.
    """
    now = timezone.now()
    submission_times = Submission.objects.order_by("-pk").values_list("submitted_at", flat=True)
    last_submission_time = submission_times.first()
    is_busy = last_submission_time is not None and abs(now - last_submission_time) < MIN_IDLE_TIME
    # `erased_at` is in the future after the clock is set back.
    deferral_range = now - MAX_DEFERRAL, now + MIN_IDLE_TIME
    if not (is_busy and Erasure.objects.filter(pk=erasure_id, erased_at__range=deferral_range)):
        scrub_database(erasure_id)


def scrub_database(erasure_id: int) -> bool:
    """Run the scrub job `erasure_id` and return whether it finished. If not, it is retried."""
    if not (lease := SCRUB_JOB.claim_job(erasure_id)):
        return False
    with lease:
        # A backup that was restored into PostgreSQL may hold a queued job.
        if connection.vendor == "sqlite" and not _scrub_sqlite_file(lease):
            # A long-running reader, such as a backup, does not count as a failed attempt.
            lease.update_job(status=JobStatus.QUEUED, attempt_count=0)
            return False
        return lease.update_job(status=JobStatus.FINISHED)


def get_database_size() -> int:
    return _execute_pragma("page_count") * _execute_pragma("page_size")


def _scrub_sqlite_file(lease: Lease[Erasure]) -> bool:
    if not lease.job.is_vacuumed:
        # One VACUUM covers every erasure that was committed before it began.
        erasure_ids = list(Erasure.objects.filter(is_vacuumed=False).values_list("pk", flat=True))
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
        Erasure.objects.filter(pk__in=erasure_ids).update(is_vacuumed=True)
    default_timeout_ms = _execute_pragma("busy_timeout")
    # Use a short timeout, because the checkpoint blocks writers while it waits for readers.
    _execute_pragma(f"busy_timeout = {CHECKPOINT_TIMEOUT_MS}")
    try:
        was_blocked = _execute_pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _execute_pragma(f"busy_timeout = {default_timeout_ms}")
    return not was_blocked


def _execute_pragma(statement: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {statement}")
        return int(cursor.fetchone()[0])
