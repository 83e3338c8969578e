"""Generates discrepancy reports, synchronously or in a worker."""

import logging
from dataclasses import replace
from datetime import date, datetime, timedelta

import msgspec
from django.db import IntegrityError, transaction
from django.utils import timezone

from challenge.common.bulk import insert_rows
from challenge.courses.models import Course
from challenge.gradebook import queries, report_text
from challenge.gradebook.models import Mention, Report
from challenge.gradebook.queries.metadata import get_report_metadata
from challenge.jobs.leases import JobType, Lease
from mining.discrepancy import results
lazy from mining.discrepancy.report import build_discrepancy_report
lazy from mining.discrepancy.scores import collect_scores

logger = logging.getLogger(__name__)

REPORT_JOB = JobType(
    model=Report, task="gradebook.make_report", running_status=Report.Status.MAKING
)


def get_week_start(day: date) -> date:
    return day - timedelta(days=day.weekday())


def generate_report(
    course: Course, as_of: datetime | None = None, *, weekly: bool = False
) -> Report:
    """Generate and return a report for `course` synchronously, without sending e-mail.

    If `weekly` is set and the week of `as_of` already has a report, return that report.
    """
    as_of = as_of or timezone.now()
    week_start = get_week_start(as_of.astimezone(course.zone).date()) if weekly else None
    try:
        with transaction.atomic():
            lease = REPORT_JOB.start_job(Report(course=course, as_of=as_of, week=week_start))
    except IntegrityError:
        return course.reports.get(week=week_start)
    with lease:
        _build_report(lease)
    lease.job.refresh_from_db()
    return lease.job


def request_report(course: Course, week: date | None = None) -> Report:
    """Enqueue a report job, or return the unstarted report or the existing report for `week`."""
    unstarted_lookup = {"week": None, "status": Report.Status.QUEUED, "attempt_count": 0}
    lookup = {"week": week} if week else unstarted_lookup
    report, is_new = course.reports.get_or_create(
        defaults={"as_of": timezone.now(), "email_due": week is not None}, **lookup
    )
    if is_new:
        REPORT_JOB.enqueue_job(report.pk)
    return report


def generate_queued_report(report_id: int) -> None:
    if lease := REPORT_JOB.claim_job(report_id):
        try:
            with lease:
                lease.job.as_of = timezone.now()
                _build_report(lease)
        except Exception:
            logger.exception("Could not make report %s", report_id)


def _build_report(lease: Lease[Report]) -> None:
    report = lease.job
    statistics = build_discrepancy_report(
        collect_scores(queries.iterate_score_records(report.course, report.as_of))
    )
    anonymous_statistics = msgspec.to_builtins(replace(statistics, talk_to=(), outliers=()))
    metadata = msgspec.to_builtins(get_report_metadata(report.course, statistics, report.as_of))
    mention_rows = _build_mention_rows(report, statistics)
    with transaction.atomic():
        # The update fails if the lease has expired. A later attempt then stores the report.
        if lease.update_job(
            status=Report.Status.READY,
            as_of=report.as_of,
            finding=report_text.describe_finding(statistics),
            stored_statistics=anonymous_statistics,
            stored_metadata=metadata,
        ):
            # A student may have been erased while the statistics were being computed.
            enrolment_ids = set(report.course.enrolments.values_list("id", flat=True))
            columns = ("enrolment_id", "report_id", "listing", "rank", "figures")
            insert_rows(Mention, columns, [row for row in mention_rows if row[0] in enrolment_ids])


def _build_mention_rows(
    report: Report, statistics: results.Report
) -> list[tuple[int, int, str, int, str]]:
    entries: list[tuple[str, results.FlaggedStudent | results.Outlier]] = [
        *((Mention.TALK_TO, student_result) for student_result in statistics.talk_to),
        *((student_result.group, student_result) for student_result in statistics.outliers),
    ]
    rows = []
    for rank, (listing, entry) in enumerate(entries):
        fields = msgspec.to_builtins(entry)
        enrolment_id = int(fields.pop("student"))
        rows.append((enrolment_id, report.pk, listing, rank, msgspec.json.encode(fields).decode()))
    return rows
