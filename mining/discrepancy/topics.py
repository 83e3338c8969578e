"""Compute and rank per-topic discrepancy statistics."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from scipy.special import stdtrit

from mining.arrays import Floats, Indices
from mining.discrepancy.clustering import NOISE
from mining.discrepancy.matrices import DECIMALS, Matrix, compute_topic_scores, group_items_by_topic
from mining.discrepancy.results import HISTOGRAM_BIN_COUNT, Direction, Point, PracticeRow, TopicRow
from mining.discrepancy.scores import Scores

_SCATTER_BIN_COUNT = 20


@dataclass(frozen=True)
class TopicMeasurement:
    """A topic row, with the student indices and absolute gaps used for its discrepancy."""

    row: TopicRow
    students: Indices
    gaps: Floats


def measure_topic(
    matrix: Matrix, column_index: int, labels: Indices, threshold: float
) -> TopicMeasurement:
    has_both_scores = ~np.isnan(matrix.practice[:, column_index] - matrix.exam[:, column_index])
    practice_scores = matrix.practice[has_both_scores, column_index]
    exam_scores = matrix.exam[has_both_scores, column_index]
    labels = labels[has_both_scores]
    absolute_differences, is_clustered = np.abs(practice_scores - exam_scores), labels != NOISE
    cluster_sizes = np.bincount(labels[is_clustered])
    cluster_means = (
        np.bincount(labels[is_clustered], absolute_differences[is_clustered])[cluster_sizes > 0]
        / cluster_sizes[cluster_sizes > 0]
    )
    bin_indices = np.minimum(
        (cluster_means * HISTOGRAM_BIN_COUNT).round(9).astype(int), HISTOGRAM_BIN_COUNT - 1
    )
    cluster_count = max(len(cluster_means), 1)
    lower_bound, upper_bound = _compute_confidence_interval(absolute_differences[is_clustered])
    unfiltered_lower_bound, unfiltered_upper_bound = _compute_confidence_interval(
        absolute_differences
    )
    row = TopicRow(
        topic=matrix.topics[column_index],
        formative=matrix.formative,
        summative=matrix.summative,
        students=len(absolute_differences),
        noise=int((~is_clustered).sum()),
        discrepancy=_compute_mean(absolute_differences[is_clustered])
        if is_clustered.any()
        else None,
        low=lower_bound,
        high=upper_bound,
        discrepancy_all=_compute_mean(absolute_differences),
        low_all=unfiltered_lower_bound,
        high_all=unfiltered_upper_bound,
        chance=compute_chance_level(practice_scores[is_clustered], exam_scores[is_clustered])
        if is_clustered.any()
        else None,
        practice_mean=_compute_mean(practice_scores),
        exam_mean=_compute_mean(exam_scores),
        direction=_classify_direction(practice_scores - exam_scores),
        histogram=tuple(
            (np.bincount(bin_indices, minlength=HISTOGRAM_BIN_COUNT) / cluster_count).tolist()
        ),
        share_over_threshold=int((cluster_means.round(9) >= threshold).sum()) / cluster_count,
        examined_with=matrix.examined_with[column_index],
        points=_bin_scatter_points(practice_scores, exam_scores, ~is_clustered),
    )
    return TopicMeasurement(
        row, matrix.students[has_both_scores][is_clustered], absolute_differences[is_clustered]
    )


def compute_chance_level(practice_scores: Floats, exam_scores: Floats) -> float:
    """Return the mean absolute difference of two random scores from the same assessment.

    Sampling one score from each assessment would include the true gap in the baseline.
    """
    student_count = len(practice_scores)
    rank_weights = 2 * np.arange(student_count) - student_count + 1
    difference_sum = ((np.sort(practice_scores) + np.sort(exam_scores)) * rank_weights).sum()
    return round(float(difference_sum / student_count**2), DECIMALS)


def rank_topics(measurements: list[TopicMeasurement], student_count: int) -> tuple[TopicRow, ...]:
    measurements = sorted(
        measurements,
        key=lambda candidate: (
            candidate.row.discrepancy is None,
            -(candidate.row.discrepancy or 0),
            candidate.row.key,
        ),
    )
    top_measurement = next(
        (measurement for measurement in measurements if measurement.row.conclusive), None
    )
    fractions_by_exam = defaultdict(list)
    for measurement in measurements:
        fractions_by_exam[measurement.row.summative].append(measurement.row.share_over_threshold)
    return tuple(
        replace(
            measurement.row,
            difficult=measurement.row.share_over_threshold
            > fmean(fractions_by_exam[measurement.row.summative]) + 1e-9,
            rivals_top=bool(
                top_measurement
                and measurement.row.conclusive
                and _is_indistinguishable(top_measurement, measurement, student_count)
            ),
        )
        for measurement in measurements
    )


def build_practice_rows(scores: Scores) -> tuple[PracticeRow, ...]:
    item_indices_by_topic = defaultdict(list)
    for items_by_topic in group_items_by_topic(scores, summative=False).values():
        for topic, item_indices in items_by_topic.items():
            item_indices_by_topic[topic].extend(item_indices)
    rows = []
    for topic, item_indices in item_indices_by_topic.items():
        means = compute_topic_scores(scores, item_indices)
        if len(means := means[~np.isnan(means)]):
            fraction_under_half = float((means < 0.5).mean())
            rows.append(PracticeRow(topic, len(means), _compute_mean(means), fraction_under_half))
    return tuple(sorted(rows, key=lambda row: (row.mean, row.topic)))


def _is_indistinguishable(
    top_measurement: TopicMeasurement, other_measurement: TopicMeasurement, student_count: int
) -> bool:
    """Return whether a t-test of partially paired samples finds no difference in mean gap."""
    influence = np.zeros(student_count)
    for sign, measurement in ((1, top_measurement), (-1, other_measurement)):
        sample_size = len(measurement.gaps)
        influence[measurement.students] += (
            sign
            * (measurement.gaps - measurement.gaps.mean())
            / np.sqrt(sample_size * (sample_size - 1))
        )
    margin = stdtrit(
        min(len(top_measurement.gaps), len(other_measurement.gaps)) - 1, 0.975
    ) * np.linalg.norm(influence)
    return bool(top_measurement.gaps.mean() - other_measurement.gaps.mean() <= margin + 1e-9)


def _compute_mean(values: Floats) -> float:
    return round(float(values.mean()), DECIMALS)


def _compute_margin_of_error(values: Floats) -> float:
    return float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))


def _compute_confidence_interval(absolute_differences: Floats) -> tuple[float | None, float | None]:
    if len(absolute_differences) < 2:
        return None, None
    mean, margin = (
        _compute_mean(absolute_differences),
        _compute_margin_of_error(absolute_differences),
    )
    return max(round(mean - margin, DECIMALS), 0.0), min(round(mean + margin, DECIMALS), 1.0)


def _classify_direction(signed_differences: Floats) -> Direction:
    if len(signed_differences) < 2 or abs(
        _compute_mean(signed_differences)
    ) <= _compute_margin_of_error(signed_differences):
        return "neither"
    return "exam-below" if signed_differences.mean() > 0 else "exam-above"


def _bin_scatter_points(
    practice_scores: Floats, exam_scores: Floats, noise_mask: np.ndarray
) -> tuple[Point, ...]:
    x_bins, y_bins = (
        (scores * _SCATTER_BIN_COUNT).round().astype(int)
        for scores in (practice_scores, exam_scores)
    )
    counts = np.zeros((2, _SCATTER_BIN_COUNT + 1, _SCATTER_BIN_COUNT + 1), dtype=int)
    np.add.at(counts, (noise_mask.astype(int), x_bins, y_bins), 1)
    return tuple(
        Point(
            x_bin / _SCATTER_BIN_COUNT,
            y_bin / _SCATTER_BIN_COUNT,
            bool(is_noise),
            int(counts[is_noise, x_bin, y_bin]),
        )
        for is_noise, x_bin, y_bin in np.argwhere(counts).tolist()
    )
