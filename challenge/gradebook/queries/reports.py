from collections.abc import Iterable
from typing import Any

from django.db.models import Count, QuerySet

from challenge.courses.models import Course, Enrolment
from challenge.courses.permissions import get_visible_students
from challenge.gradebook.models import Mention, Report


def get_ready_reports(course: Course) -> QuerySet[Report]:
    """Return the ready reports of `course`, newest first, with their JSON columns deferred."""
    reports = course.reports.filter(status=Report.Status.READY)
    return reports.defer("stored_statistics", "stored_metadata").order_by("-as_of", "-id")


def get_latest_report(course: Course) -> Report | None:
    return get_ready_reports(course).defer(None).first()


def get_report(course: Course, report_id: int) -> Report | None:
    return course.reports.filter(pk=report_id).first()


def get_visible_mentions(
    teacher: Enrolment, report: Report, category: str | None = None
) -> QuerySet[Mention]:
    """Return the mentions in `report` that `teacher` may view, limited to `category` if set."""
    mentions = report.mentions.filter(enrolment__in=get_visible_students(teacher))
    if category:
        mentions = mentions.filter(listing=category)
    return mentions.select_related("enrolment").order_by("listing", "rank")


def count_mentions(teacher: Enrolment, report: Report) -> dict[str, int]:
    """Return the number of mentions in `report` that `teacher` may view, by category."""
    mentions = get_visible_mentions(teacher, report).order_by()
    return dict(mentions.values_list("listing").annotate(Count("id")))


def get_mention_rows(teacher: Enrolment, report: Report) -> Iterable[tuple[str, str, str, Any]]:
    """Return (external id, name, category, statistics) for each mention visible to `teacher`."""
    mentions = get_visible_mentions(teacher, report).order_by("rank")
    return mentions.values_list("enrolment__external_id", "enrolment__name", "listing", "figures")
