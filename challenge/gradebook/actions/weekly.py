"""Schedules the weekly report."""

from datetime import date, datetime, time, timedelta

from challenge.courses.models import Course
from challenge.gradebook.actions.reports import get_week_start, request_report
from challenge.gradebook.models import Report
from challenge.gradebook.queries.weekly import has_marks_since

REPORT_TIME = time(6)
# A course with no new marks for this duration is inactive and gets no weekly report.
MAX_INACTIVITY = timedelta(weeks=4)
MAX_CLOCK_SKEW = timedelta(hours=1)


def request_due_reports(now: datetime) -> None:
    """Enqueue the weekly reports due at `now`. A unique constraint makes this idempotent."""
    for course in Course.objects.all():
        monday = get_week_start(now.astimezone(course.zone).date())
        due_at = datetime.combine(monday, REPORT_TIME, course.zone)
        if course.created_at < due_at <= now and has_marks_since(course, due_at - MAX_INACTIVITY):
            _release_premature_report(course, monday, now)
            request_report(course, monday)


def _release_premature_report(course: Course, week: date, now: datetime) -> None:
    """Clear `week` on a report of `course` dated after `now`, so that it is generated again."""
    course.reports.filter(
        week=week, status=Report.Status.READY, as_of__gt=now + MAX_CLOCK_SKEW
    ).update(week=None, email_due=False)
