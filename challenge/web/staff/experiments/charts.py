"""Build the report's options for the `chart` tag. Builders return None if there is no data."""

from collections.abc import Callable, Sequence
from typing import Any

from challenge.experiments.models import ARM_NAMES, SURVEY_STATEMENTS, Experiment
from challenge.experiments.queries import SurveyResult
from challenge.experiments.results import Finding, Results
from challenge.web.staff.experiments.rows import ComparisonRow, get_outcome_label

Chart = dict[str, Any]

# From Okabe and Ito's colour-blind-safe palette.
ARM_COLORS = dict(
    zip(ARM_NAMES.values(), ["#767676", "#e69f00", "#0072b2", "#009e73"], strict=True)
)
SURVEY_LABELS = dict(
    zip(SURVEY_STATEMENTS.values(), ["Topics", "Questions", "More hints"], strict=True)
)
ROW_HEIGHT = 34


def build_means_chart(experiment: Experiment, finding: Finding) -> Chart | None:
    data_points = [
        {"arm": name, "mean": arm.mean, "text": f"{arm.mean:.2f}"}
        for name, arm in zip(experiment.arm_names, finding.arms, strict=True)
        if arm.mean is not None
    ]
    if not any(point["mean"] for point in data_points):
        return None
    channels = {"data": data_points, "x": "mean", "y": "arm"}
    return _build_horizontal_layout(
        experiment.arm_names, get_outcome_label(finding.outcome), len(data_points)
    ) | {
        "color": _build_color_scale(experiment.arm_names, legend=False),
        "marks": [
            {"mark": "barX", **channels, "fill": "arm"},
            {"mark": "text", **channels, "text": "text", "textAnchor": "start", "dx": 5},
        ],
    }


def build_intervals_chart(
    rows: Sequence[ComparisonRow], get_label: Callable[[ComparisonRow], str]
) -> Chart | None:
    """Return a chart of each difference in `rows` with its 95% confidence interval, or None if
    there are no differences.
    """
    data_points = [
        {
            "label": get_label(row),
            "arm": row.arm,
            "effect": difference.effect,
            "x1": difference.low,
            "x2": difference.high,
        }
        for row in rows
        if (difference := row.difference)
    ]
    if not data_points:
        return None
    arm_names = list(dict.fromkeys(row.arm for row in rows))
    labels = list(dict.fromkeys(map(get_label, rows)))
    is_grouped = len(rows) > len(labels)
    channels = {"data": data_points, "stroke": "arm"} | _get_position_channels(is_grouped)
    return _build_horizontal_layout(
        labels, "Difference from the control", len(rows), is_grouped
    ) | {
        "color": _build_color_scale(arm_names, legend=is_grouped),
        "marks": [
            {"mark": "ruleX", "data": [0], "strokeDasharray": "4 3"},
            {"mark": "ruleY", **channels, "x1": "x1", "x2": "x2", "strokeWidth": 3},
            {"mark": "dot", **channels, "x": "effect", "fill": "arm", "r": 5},
        ],
    }


def build_activity_chart(experiment: Experiment, results: Results) -> Chart | None:
    data_points = [
        {"arm": name, "week": week, "fraction": active_count / arm.analysed}
        for name, arm in zip(experiment.arm_names, results.arms, strict=True)
        if arm.analysed
        for week, active_count in enumerate(arm.active_by_week, 1)
    ]
    if not data_points:
        return None
    channels = {"data": data_points, "x": "week", "y": "fraction", "stroke": "arm"}
    return {
        "height": 260,
        "marginBottom": 40,
        "x": {"type": "point", "label": "Week after the draw"},
        "y": {"domain": [0, 1], "tickFormat": ".0%", "grid": True, "label": None},
        "color": _build_color_scale(experiment.arm_names, legend=True),
        "marks": [
            # With one point per arm, Plot warns unless `z` is explicit.
            {"mark": "line", **channels, "z": "arm", "strokeWidth": 2},
            {"mark": "dot", **channels, "fill": "arm"},
        ],
    }


def build_survey_chart(survey_results: Sequence[SurveyResult]) -> Chart | None:
    if not survey_results:
        return None
    data_points = [
        {
            "label": SURVEY_LABELS[result.statement],
            "arm": ARM_NAMES[result.arm],
            "agree": result.agree,
        }
        for result in survey_results
    ]
    arm_names = list(dict.fromkeys(ARM_NAMES[result.arm] for result in survey_results))
    is_grouped = len(arm_names) > 1
    chart = _build_horizontal_layout(
        list(SURVEY_LABELS.values()), "Agree or strongly agree", len(data_points), is_grouped
    )
    chart["x"] |= {"domain": [0, 1], "tickFormat": ".0%"}
    bar_mark = {
        "mark": "barX",
        "data": data_points,
        "x": "agree",
        "fill": "arm",
    } | _get_position_channels(is_grouped)
    return chart | {"color": _build_color_scale(arm_names, legend=is_grouped), "marks": [bar_mark]}


def _build_horizontal_layout(
    labels: list[str], axis_label: str, row_count: int, is_grouped: bool = False
) -> Chart:
    """Return horizontal chart options with one row per label, or per arm if `is_grouped`."""
    label_scale = {"domain": labels, "label": None, "tickSize": 0}
    return ({"fy": label_scale, "y": {"axis": None}} if is_grouped else {"y": label_scale}) | {
        "height": 55 + ROW_HEIGHT * row_count,
        "marginLeft": 100,
        "marginRight": 40,
        "marginBottom": 45,
        "x": {"label": axis_label, "labelAnchor": "center", "labelArrow": "none", "nice": True},
    }


def _get_position_channels(is_grouped: bool) -> Chart:
    return {"fy": "label", "y": "arm"} if is_grouped else {"y": "label"}


def _build_color_scale(arm_names: list[str], legend: bool) -> Chart:
    return {"domain": arm_names, "range": [ARM_COLORS[arm] for arm in arm_names], "legend": legend}
