"""Builds Observable Plot options for the report's charts. Scores are plotted as percentages."""

from collections.abc import Sequence
from typing import Any

from challenge.courses.content.topics import format_topic_name
from mining.discrepancy.results import HISTOGRAM_BIN_COUNT, TopicRow

Chart = dict[str, Any]

PRIMARY_COLOR, BAR_COLOR, NOISE_COLOR, REFERENCE_COLOR = "#4338ca", "#b7b3ee", "#c2410c", "#1e2235"
_MAX_LABEL_LENGTH = 22


def build_ranking_chart(rows: Sequence[TopicRow]) -> Chart:
    def truncate_label(text: str) -> str:
        return text if len(text) <= _MAX_LABEL_LENGTH else text[: _MAX_LABEL_LENGTH - 1] + "…"

    data_points: list[dict[str, Any]] = [
        {
            "row": f"{rank}. {truncate_label(format_topic_name(row.topic))}",
            "discrepancy": _convert_to_percentage(row.discrepancy),
            "discrepancy_all": _convert_to_percentage(row.discrepancy_all),
            "low": _convert_to_percentage(row.low),
            "high": _convert_to_percentage(row.high),
            "chance": _convert_to_percentage(row.chance),
        }
        for rank, row in enumerate(rows, 1)
    ]
    row_channels = {"data": data_points, "y": "row"}
    return {
        "height": 60 + 28 * len(data_points),
        "marginLeft": 20 + 7 * max(len(data_point["row"]) for data_point in data_points),
        "marginBottom": 40,
        "x": {"label": "Discrepancy, points out of 100", "grid": True, "nice": True},
        "y": {
            "label": None,
            "domain": [data_point["row"] for data_point in data_points],
            "padding": 0.25,
        },
        "marks": [
            {"mark": "barX", **row_channels, "x": "discrepancy", "fill": BAR_COLOR},
            {"mark": "ruleY", **row_channels, "x1": "low", "x2": "high", "stroke": PRIMARY_COLOR},
            {"mark": "dot", **row_channels, "x": "discrepancy_all", "stroke": NOISE_COLOR, "r": 4},
            {
                "mark": "tickX",
                **row_channels,
                "x": "chance",
                "stroke": REFERENCE_COLOR,
                "strokeDasharray": "2 2",
            },
        ],
    }


def build_histogram_chart(row: TopicRow, threshold: float) -> Chart:
    bin_width = 100 / HISTOGRAM_BIN_COUNT
    bars = [
        {
            "from": index * bin_width,
            "to": (index + 1) * bin_width,
            "percentage": _convert_to_percentage(fraction),
        }
        for index, fraction in enumerate(row.histogram)
    ]
    bar_channels = {"x1": "from", "x2": "to", "y": "percentage", "insetLeft": 1}
    threshold_line = {
        "data": [threshold * 100],
        "stroke": NOISE_COLOR,
        "strokeDasharray": "4 3",
        "strokeWidth": 2,
    }
    return {
        "width": 480,
        "height": 300,
        "marginTop": 30,
        "marginBottom": 40,
        "x": {"label": "A cluster's discrepancy", "domain": [0, 100]},
        "y": {"label": "Clusters (%)", "grid": True, "nice": True},
        "marks": [
            {"mark": "rectY", "data": bars, **bar_channels, "fill": PRIMARY_COLOR},
            {"mark": "ruleX", **threshold_line},
            {"mark": "ruleY", "data": [0]},
        ],
    }


def build_scatter_chart(row: TopicRow) -> Chart:
    def build_dot_mark(is_noise: bool) -> Chart:
        data_points = [
            {
                "x": _convert_to_percentage(point.practice),
                "y": _convert_to_percentage(point.exam),
                "student_count": point.students,
            }
            for point in row.points
            if point.noise == is_noise
        ]
        return {"mark": "dot", "data": data_points, "x": "x", "y": "y", "r": "student_count"}

    max_student_count = max(point.students for point in row.points)
    return {
        "width": 480,
        "height": 300,
        "marginTop": 30,
        "marginBottom": 40,
        "inset": 10,
        "x": {"label": "Practice", "domain": [0, 100], "grid": True},
        "y": {"label": "Exam", "domain": [0, 100], "grid": True},
        "r": {"domain": [0, max(max_student_count, 8)], "range": [0, 11]},
        "marks": [
            {
                "mark": "line",
                "data": [[0, 0], [100, 100]],
                "stroke": REFERENCE_COLOR,
                "strokeWidth": 0.5,
            },
            build_dot_mark(is_noise=False) | {"fill": PRIMARY_COLOR, "fillOpacity": 0.55},
            build_dot_mark(is_noise=True) | {"stroke": NOISE_COLOR, "symbol": "times", "r": 4},
        ],
    }


def _convert_to_percentage(fraction: float | None) -> float | None:
    return None if fraction is None else round(fraction * 100, 1)
