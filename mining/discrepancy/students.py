"""Detect the paper's outliers and flag students with consistently large gaps."""

from dataclasses import dataclass

import numpy as np

from mining.arrays import Floats, Indices
from mining.discrepancy.clustering import NOISE
from mining.discrepancy.matrices import DECIMALS, Matrix
from mining.discrepancy.results import MIN_CONCLUSIVE_STUDENTS, FlaggedStudent, Group, Outlier

LARGE_GAP = 0.2
# The minimum gap in one matrix that counts as agreeing with the student's overall gap.
MIN_AGREEING_GAP = 0.1
MIN_AGREEING_FRACTION = 0.75
MIN_Z_SCORE = 3.0
# The central 80% of a normal distribution lies within this many standard deviations of the mean.
_NORMAL_90TH_PERCENTILE = 1.2816


@dataclass(frozen=True)
class StudentMeans:
    """Each student's mean scores and noise label in one matrix."""

    students: Indices
    practice: Floats
    exam: Floats
    noise: np.ndarray


def compute_student_means(matrix: Matrix, labels: Indices) -> StudentMeans:
    has_both_scores = ~np.isnan(matrix.practice - matrix.exam)
    practice_means = matrix.practice.mean(axis=1, where=has_both_scores)
    exam_means = matrix.exam.mean(axis=1, where=has_both_scores)
    return StudentMeans(matrix.students, practice_means, exam_means, labels == NOISE)


def find_outliers(
    student_means: list[StudentMeans], student_ids: tuple[str, ...]
) -> tuple[Outlier, ...]:
    matrix_counts, noise_counts, difference_sums = np.zeros((3, len(student_ids)))
    for means in student_means:
        matrix_counts[means.students] += 1
        noise_counts[means.students] += means.noise
        difference_sums[means.students] += means.practice - means.exam
    mean_differences = (difference_sums / np.maximum(matrix_counts, 1)).round(DECIMALS)
    outliers = [
        Outlier(
            student_ids[index],
            _classify_score_difference(mean_differences[index]),
            float(mean_differences[index]),
            int(noise_counts[index]),
            int(matrix_counts[index]),
        )
        for index in np.flatnonzero(noise_counts > 1)
    ]
    return tuple(sorted(outliers, key=lambda outlier: -abs(outlier.gap)))


def _classify_score_difference(score_difference: float) -> Group:
    if abs(score_difference) < LARGE_GAP:
        return "other"
    return "high-low" if score_difference > 0 else "low-high"


def flag_students(
    student_means: list[StudentMeans], student_ids: tuple[str, ...]
) -> tuple[FlaggedStudent, ...]:
    """Return the flagged students, sorted by descending absolute gap.

    Gaps are relative to each matrix's median, so a uniformly hard exam flags no students.
    """
    matrix_counts, above_counts, below_counts = np.zeros((3, len(student_ids)))
    practice_sums, exam_sums, excess_differences, z_sums, z_square_sums = np.zeros(
        (5, len(student_ids))
    )
    for means in student_means:
        if len(means.students) >= MIN_CONCLUSIVE_STUDENTS:
            score_differences = means.practice - means.exam
            score_differences = (score_differences - np.median(score_differences)).round(DECIMALS)
            z_scores = score_differences / max(score_differences.std(), 1e-6)
            matrix_counts[means.students] += 1
            practice_sums[means.students] += means.practice
            exam_sums[means.students] += means.exam
            excess_differences[means.students] += score_differences
            z_sums[means.students] += z_scores
            z_square_sums[means.students] += z_scores**2
            above_counts[means.students] += score_differences >= MIN_AGREEING_GAP
            below_counts[means.students] += score_differences <= -MIN_AGREEING_GAP
    if not (matrix_counts > 1).any():
        return ()
    divisors = np.maximum(matrix_counts, 1)
    excess_differences = (excess_differences / divisors).round(DECIMALS)
    agreeing_counts = np.where(excess_differences > 0, above_counts, below_counts)
    is_flagged = (
        (np.abs(excess_differences) >= LARGE_GAP)
        & (agreeing_counts >= np.maximum(2, MIN_AGREEING_FRACTION * matrix_counts))
        & (_compute_z_scores(divisors, z_sums, z_square_sums) >= MIN_Z_SCORE)
    )
    flagged_students = [
        FlaggedStudent(
            student_ids[index],
            round(float(practice_sums[index] / matrix_counts[index]), DECIMALS),
            round(float(exam_sums[index] / matrix_counts[index]), DECIMALS),
            float(excess_differences[index]),
            int(agreeing_counts[index]),
            int(matrix_counts[index]),
        )
        for index in np.flatnonzero(is_flagged)
    ]
    return tuple(sorted(flagged_students, key=lambda student: -abs(student.beyond_class)))


def _compute_z_scores(matrix_counts: Floats, sums: Floats, square_sums: Floats) -> Floats:
    """Return the absolute z-score of each student's sum of standardized gaps.

    The variance includes the correlation between matrices that have an exam in common. Outliers
    inflate it, so rescale by the 80th percentile. Clamp that scale to at least 0.5, because with
    coarse marks the percentile can be zero.
    """
    pair_counts = matrix_counts * (matrix_counts - 1)
    correlation = np.clip((sums**2 - square_sums).sum() / pair_counts.sum(), 0, 1)
    z_scores: Floats = np.abs(sums) / np.sqrt(matrix_counts + pair_counts * correlation)
    robust_scale = float(np.quantile(z_scores[pair_counts > 0], 0.8)) / _NORMAL_90TH_PERCENTILE
    return z_scores / max(robust_scale, 0.5)
