"""Builds a report's template context, for the site and for a standalone HTML file."""

from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from challenge.gradebook import charts, report_text
from challenge.gradebook.metadata import ReportMetadata, TopicMetadata
from mining.discrepancy.results import GROUP_NAMES, PracticeRow, Report, TopicRow

MAX_CHART_ROWS = 12


@dataclass(frozen=True)
class RankedTopic:
    index: int
    """The index in `Report.topics`, used in the topic page's URL."""
    rank: int
    statistics: TopicRow
    metadata: TopicMetadata | None
    change: float | None
    threshold: float

    def build_histogram_chart(self) -> charts.Chart:
        return charts.build_histogram_chart(self.statistics, self.threshold)

    def build_scatter_chart(self) -> charts.Chart:
        return charts.build_scatter_chart(self.statistics)

    def get_direction_label(self) -> str:
        return report_text.DIRECTION_LABELS[self.statistics.direction]


@dataclass(frozen=True)
class PracticeTopic:
    statistics: PracticeRow
    metadata: TopicMetadata | None
    change: float | None


def rank_topics(report: Report, metadata: ReportMetadata) -> list[RankedTopic]:
    """Return the topics of `report` by descending discrepancy, with inconclusive rows last."""
    changes = metadata.changes or (None,) * len(report.topics)
    sorted_rows = sorted(
        enumerate(report.topics), key=lambda indexed_row: not indexed_row[1].conclusive
    )
    return [
        RankedTopic(
            index, rank, row, metadata.topics.get(row.topic), changes[index], report.threshold
        )
        for rank, (index, row) in enumerate(sorted_rows, 1)
    ]


def build_report_context(report: Report, metadata: ReportMetadata) -> dict[str, Any]:
    topics = rank_topics(report, metadata)
    chart_rows = [
        topic.statistics for topic in topics[:MAX_CHART_ROWS] if topic.statistics.conclusive
    ]
    return {
        "statistics": report,
        "finding": report_text.describe_finding(report),
        "recommendations": report_text.list_recommendations(report),
        "cautions": report_text.list_cautions(report),
        "compared_with": metadata.compared_with,
        "topics": topics,
        "ranking": charts.build_ranking_chart(chart_rows) if chart_rows else None,
        "practice": [
            PracticeTopic(
                row, metadata.topics.get(row.topic), metadata.practice_changes.get(row.topic)
            )
            for row in report.practice
        ],
    }


def render_standalone_html(report: Report, title: str) -> str:
    """Render `report` as one HTML document with all styles and scripts inlined."""

    def read_static_file(name: str) -> str:
        return Path(str(finders.find(name))).read_text(encoding="utf-8")

    plot_base64 = b64encode(read_static_file("vendor/plot.js").encode()).decode()
    outlier_groups = [
        (name, [outlier for outlier in report.outliers if outlier.group == group])
        for group, name in GROUP_NAMES.items()
    ]
    standalone_context = {
        "title": title,
        "styles": "\n".join(
            map(read_static_file, ("vendor/pico.css", "site.css", "gradebook.css"))
        ),
        "script": read_static_file("charts.js").replace(
            "./vendor/plot.js", f"data:text/javascript;base64,{plot_base64}"
        ),
        "licences": read_static_file("vendor/LICENSES.txt"),
        "talk_to": report.talk_to,
        "groups": outlier_groups,
    }
    return render_to_string(
        "staff/gradebook/standalone.html",
        build_report_context(report, ReportMetadata()) | standalone_context,
    )
