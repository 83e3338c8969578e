from datetime import datetime

from challenge.common.sql import fetch_instance
from challenge.courses.models import Course, Enrolment, Extension, Week
from challenge.courses.queries.catalogue import QuestionSummary


def apply_extension(question: QuestionSummary, extension: Extension | None) -> datetime | None:
    if question.closes is None or extension is None:
        return question.closes
    extended_deadline = extension.exam_closes if question.exam else extension.closes
    return max(question.closes, extended_deadline) if extended_deadline else question.closes


def get_deadline(enrolment: Enrolment, question: QuestionSummary) -> datetime | None:
    if question.closes is None:
        return None
    extension = fetch_instance(
        Extension, "enrolment_id = %s AND week = %s", enrolment.pk, question.week
    )
    return apply_extension(question, extension)


def get_weeks_with_deadlines(course: Course) -> dict[int, Week]:
    return {week.number: week for week in course.weeks.exclude(closes=None, exam_closes=None)}


def get_extensions(student: Enrolment) -> dict[int, Extension]:
    return {extension.week: extension for extension in student.extensions.all()}


def get_effective_extensions(student: Enrolment) -> dict[int, Extension]:
    """Return unsaved copies of the extensions of `student`, keyed by week number.

    Times that are not after the week's deadline are None, because a deadline can be moved or
    removed after the extension is granted.
    """
    weeks = get_weeks_with_deadlines(student.course)
    extensions = {}
    for extension in student.extensions.filter(week__in=weeks).order_by("week"):
        week = weeks[extension.week]
        closes_at = _get_effective_extension_time(extension.closes, week.closes)
        exam_closes_at = _get_effective_extension_time(extension.exam_closes, week.exam_closes)
        if closes_at or exam_closes_at:
            extensions[week.number] = Extension(
                week=week.number, closes=closes_at, exam_closes=exam_closes_at
            )
    return extensions


def _get_effective_extension_time(
    extension: datetime | None, deadline: datetime | None
) -> datetime | None:
    return extension if extension and deadline and extension > deadline else None
