"""Queries for the weekly report: course activity, recipients and pending e-mails."""

from datetime import datetime, timedelta

from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from challenge.courses.models import Course, Role
from challenge.gradebook.models import PendingEmail, Report, Upload


def has_marks_since(course: Course, start_time: datetime) -> bool:
    last_submitted_at = (
        course.submissions.order_by("-id").values_list("submitted_at", flat=True).first()
    )
    last_saved_at = course.uploads.filter(status=Upload.Status.SAVED).aggregate(
        latest=Max("status_at")
    )["latest"]
    return any(
        timestamp and timestamp >= start_time for timestamp in (last_submitted_at, last_saved_at)
    )


def get_recipient_ids(course: Course) -> list[int]:
    """Return one teacher enrolment id per distinct e-mail address in `course`."""
    teachers = course.enrolments.filter(role=Role.TEACHER, user__email__gt="").order_by("id")
    rows = teachers.values_list("user__email", "id")
    return list({email_address.lower(): teacher_id for email_address, teacher_id in rows}.values())


def get_reports_to_email() -> QuerySet[Report]:
    """Return the finished reports with `email_due`, except those superseded by a later week's."""
    later_reports = Report.objects.filter(course=OuterRef("course"), week__gt=OuterRef("week"))
    return Report.objects.filter(~Exists(later_reports), email_due=True, status=Report.Status.READY)


def get_due_emails(now: datetime, retry_interval: timedelta) -> QuerySet[PendingEmail]:
    # An attempt is scheduled beyond `retry_interval` only if the clock has been set back.
    emails = PendingEmail.objects.filter(
        Q(next_attempt_at__lte=now) | Q(next_attempt_at__gt=now + retry_interval)
    )
    return emails.select_related("report__course", "teacher__user").order_by(
        "next_attempt_at", "id"
    )
