"""Queries the per-topic metadata for a new report."""

from datetime import datetime, timedelta

from django.db.models import Count, Max

from challenge.courses.models import Course, Role
from challenge.courses.queries.catalogue import get_catalogue
from challenge.gradebook.metadata import Link, Mistake, ReportMetadata, TopicMetadata
from challenge.gradebook.queries.reports import get_ready_reports
from challenge.submissions.queries.committed import build_committed_filter
from mining.discrepancy import results

MAX_MISTAKE_COUNT = 3
# Under seven days, so that the previous weekly report qualifies even if it was generated late.
MIN_BASELINE_AGE = timedelta(days=6)


def get_report_metadata(
    course: Course, statistics: results.Report, as_of: datetime
) -> ReportMetadata:
    mistakes_by_topic = _get_common_mistakes(course, as_of)
    metadata_by_topic = {
        row.topic: _get_topic_metadata(course, row.topic, mistakes_by_topic)
        for row in statistics.practice
    }
    baseline_report = get_ready_reports(course).filter(as_of__lte=as_of - MIN_BASELINE_AGE).first()
    if baseline_report is None:
        return ReportMetadata(metadata_by_topic)
    baseline_statistics = baseline_report.statistics
    baseline_discrepancies = {row.key: row.discrepancy for row in baseline_statistics.topics}
    baseline_means = {row.topic: row.mean for row in baseline_statistics.practice}
    discrepancy_changes = tuple(
        None
        if row.discrepancy is None
        or (baseline_discrepancy := baseline_discrepancies.get(row.key)) is None
        else row.discrepancy - baseline_discrepancy
        for row in statistics.topics
    )
    practice_changes = {
        row.topic: row.mean - baseline_means[row.topic]
        for row in statistics.practice
        if row.topic in baseline_means
    }
    return ReportMetadata(
        metadata_by_topic, baseline_report.as_of, discrepancy_changes, practice_changes
    )


def _get_topic_metadata(
    course: Course, topic: str, mistakes: dict[str, list[Mistake]]
) -> TopicMetadata:
    catalogue = get_catalogue(course)
    questions = [question for question in catalogue.active_questions if topic in question.topics]
    note = catalogue_topic.note if (catalogue_topic := catalogue.topics.get(topic)) else None
    return TopicMetadata(
        notes=(Link(note.heading, note.url),) if note else (),
        practice=tuple(
            Link(question.title, question.url) for question in questions if not question.exam
        ),
        exam=tuple(Link(question.title, question.url) for question in questions if question.exam),
        mistakes=tuple(mistakes.get(topic, ())[:MAX_MISTAKE_COUNT]),
    )


def _get_common_mistakes(course: Course, as_of: datetime) -> dict[str, list[Mistake]]:
    rows = (
        course.submissions.filter(build_committed_filter(course), enrolment__role=Role.STUDENT)
        .filter(diagnosis__title__gt="")
        .exclude(submitted_at__gt=as_of)
        .values_list("diagnosis__topic", "diagnosis__mistake")
        .annotate(title=Max("diagnosis__title"), students=Count("enrolment", distinct=True))
        .order_by("-students", "title")
    )
    mistakes_by_topic: dict[str, list[Mistake]] = {}
    for topic, _, title, student_count in rows:
        mistakes_by_topic.setdefault(topic, []).append(Mistake(title, student_count))
    return mistakes_by_topic
