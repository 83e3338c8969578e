"""Cluster students into weak, medium and strong ability groups with k-means."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import KMeans

from mining.classic.clustering import MIDDLE, fit_kmeans, rank_clusters
from mining.classic.findings import ABILITIES
from mining.classic.tally import AttemptSummary, rank_by_slug
from mining.marks import FULL_MARK

# Three centroids converge on far less data. Above either limit, fit them on a sample.
MAX_FITTED_STUDENTS = 5_000
MAX_FITTED_CELLS = 10_000_000


@dataclass(frozen=True)
class AbilityModel:
    kmeans: KMeans | None
    """None if the training summary was empty."""
    cluster_levels: NDArray[np.int8]
    """Each cluster's index into ABILITIES."""

    def predict_groups(self, summary: AttemptSummary) -> NDArray[np.int8]:
        """Return each student's index into ABILITIES.

        `summary` must have the same questions as the training summary.
        """
        groups = np.full(summary.student_count, MIDDLE, dtype=np.int8)
        is_active = summary.sum_by_student() > 0
        if self.kmeans is not None and is_active.any():
            groups[is_active] = self.cluster_levels[
                self.kmeans.predict(_build_features(summary))[is_active]
            ]
        return groups


def compute_ability_groups(summary: AttemptSummary) -> NDArray[np.int8]:
    return fit_ability_model(summary).predict_groups(summary)


def fit_ability_model(summary: AttemptSummary) -> AbilityModel:
    if not len(summary.student):
        return AbilityModel(None, np.empty(0, dtype=np.int8))
    sample = _sample_students(summary)
    points = _build_features(sample).toarray()
    kmeans = fit_kmeans(points, len(ABILITIES))
    labels = kmeans.predict(points)
    pass_counts = sample.sum_by_student(sample.passed)
    failure_counts = sample.sum_by_student(sample.failure_count)
    scores = [
        (pass_counts[labels == label].mean(), -failure_counts[labels == label].mean())
        for label in range(kmeans.n_clusters)
    ]
    return AbilityModel(kmeans, rank_clusters(scores))


def _build_features(summary: AttemptSummary) -> sparse.csr_array:
    """Return one feature row per student, with values in [0, 1].

    The columns are attempted, passed and mark for each question, then three overall rates.
    """
    feature_values = np.ones((len(summary.student), 3), dtype=np.float32)
    feature_values[:, 1] = summary.passed
    feature_values[:, 2] = summary.marks / FULL_MARK
    column_offsets = 3 * rank_by_slug(summary.questions).astype(np.int32)
    column_indices = column_offsets[summary.question, None] + np.arange(3, dtype=np.int32)
    attempted_counts, pass_counts = summary.sum_by_student(), summary.sum_by_student(summary.passed)
    row_starts = np.append(0, 3 * np.cumsum(attempted_counts)).astype(np.int32)
    question_features = sparse.csr_array(
        (feature_values.ravel(), column_indices.ravel(), row_starts),
        shape=(summary.student_count, 3 * len(summary.questions)),
    )
    # Encode failures before a pass as a bounded rate. With a raw count, one student with hundreds
    # of failures would form a singleton cluster.
    failures_before_pass = summary.sum_by_student(summary.failure_count * summary.passed)
    overall_rates = np.column_stack(
        [
            pass_counts / np.maximum(attempted_counts, 1),
            (attempted_counts - pass_counts) / np.maximum(attempted_counts, 1),
            np.where(
                pass_counts > 0,
                failures_before_pass / np.maximum(failures_before_pass + pass_counts, 1),
                1,
            ),
        ]
    )
    return sparse.hstack(
        [question_features, sparse.csr_array(overall_rates.astype(np.float32))], format="csr"
    )


def _sample_students(summary: AttemptSummary) -> AttemptSummary:
    """Sample training students by a hash of their results, independently of row order."""
    start_indices = np.flatnonzero(np.diff(summary.student, prepend=-1))
    max_sample_size = max(
        100, min(MAX_FITTED_STUDENTS, MAX_FITTED_CELLS // (3 * len(summary.questions)))
    )
    is_sampled = np.zeros(summary.student_count, dtype=bool)
    students_by_fingerprint = summary.student[start_indices][
        np.argsort(_compute_fingerprints(summary, start_indices))
    ]
    sample_size = min(max_sample_size, len(start_indices))
    is_sampled[
        students_by_fingerprint[np.arange(sample_size) * len(start_indices) // sample_size]
    ] = True
    row_mask = is_sampled[summary.student]
    return AttemptSummary(
        student_count=sample_size,
        questions=summary.questions,
        student=(np.cumsum(is_sampled, dtype=np.int32) - 1)[summary.student[row_mask]],
        question=summary.question[row_mask],
        passed=summary.passed[row_mask],
        failure_count=summary.failure_count[row_mask],
        has_failure=summary.has_failure[row_mask],
        last_time=summary.last_time[row_mask],
    )


def _compute_fingerprints(
    summary: AttemptSummary, start_indices: NDArray[np.intp]
) -> NDArray[np.uint64]:
    """Return a hash of each student's results. `start_indices` holds their first rows."""
    rng = np.random.default_rng(0)
    question_hashes = rng.integers(2**64, size=len(summary.questions), dtype=np.uint64)
    outcome_hashes = rng.integers(2**64, size=2 * summary.failure_count.max() + 2, dtype=np.uint64)
    row_hashes = (
        question_hashes[rank_by_slug(summary.questions)][summary.question]
        * outcome_hashes[2 * summary.failure_count + summary.passed]
    )
    return np.add.reduceat(row_hashes, start_indices)
