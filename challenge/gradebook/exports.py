"""Serializes a stored report as CSV, or as a dictionary for the API."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from challenge.gradebook.metadata import load_report_metadata
from challenge.gradebook.models import Report
from challenge.gradebook.presentation import rank_topics
from challenge.gradebook.report_text import list_cautions
from challenge.tables import generate_csv_lines

TOPIC_COLUMNS = (
    *("topic", "formative", "summative", "students", "noise", "discrepancy", "low", "high"),
    *("discrepancy_all", "low_all", "high_all", "chance", "practice_mean", "exam_mean"),
    *("direction", "share_over_threshold", "difficult", "conclusive"),
)
PRACTICE_COLUMNS = ("topic", "students", "mean", "share_under_half")
STUDENT_COLUMNS = ("practice", "exam", "beyond_class", "agreeing", "gap", "noise_in", "matrices")


def export_topics_csv(report: Report) -> Iterator[str]:
    rows = (
        [*(getattr(topic.statistics, column) for column in TOPIC_COLUMNS), topic.change]
        for topic in rank_topics(report.statistics, load_report_metadata(report))
    )
    return generate_csv_lines([*TOPIC_COLUMNS, "change"], rows)


def export_practice_csv(report: Report) -> Iterator[str]:
    rows = (
        [getattr(row, column) for column in PRACTICE_COLUMNS] for row in report.statistics.practice
    )
    return generate_csv_lines(PRACTICE_COLUMNS, rows)


def export_students_csv(mention_rows: Iterable[tuple[str, str, str, Any]]) -> Iterator[str]:
    rows = (
        [*identity, *map(statistics.get, STUDENT_COLUMNS)] for *identity, statistics in mention_rows
    )
    return generate_csv_lines(["student", "name", "list", *STUDENT_COLUMNS], rows)


def serialize_report(report: Report) -> dict[str, Any]:
    """Serialize `report` without per-student rows, which `get_visible_mentions` returns."""
    statistics = report.statistics
    serialized_report: dict[str, Any] = msgspec.to_builtins(statistics)
    del serialized_report["talk_to"], serialized_report["outliers"]
    return serialized_report | {"finding": report.finding, "cautions": list_cautions(statistics)}
