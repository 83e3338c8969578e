"""Aggregate a submission log into one row per attempted (student, question) pair."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mining.attempts import Attempts, QuestionFacts
from mining.classic.sorting import argsort_stable
from mining.marks import compute_pass_mark


@dataclass(frozen=True)
class AttemptSummary:
    """Rows are sorted by student, then question slug, independently of log order."""

    student_count: int
    questions: tuple[QuestionFacts, ...]
    student: NDArray[np.int32]
    question: NDArray[np.int32]
    passed: NDArray[np.bool_]
    failure_count: NDArray[np.int32]
    """Failures before the first pass, or all failures if there is no pass."""
    has_failure: NDArray[np.bool_]
    """Unlike `failure_count`, this includes failures after a pass."""
    last_time: NDArray[np.float64]

    @property
    def marks(self) -> NDArray[np.int64]:
        mark_by_failure_count = np.array(
            [
                compute_pass_mark(failure_count)
                for failure_count in range(self.failure_count.max(initial=0) + 1)
            ]
        )
        return np.where(self.passed, mark_by_failure_count[self.failure_count], 0)

    def sum_by_student(self, values: NDArray[np.generic] | None = None) -> NDArray[np.float64]:
        """Return each student's sum of `values`, or the row count if `values` is None."""
        return _sum_by_group(self.student, values, self.student_count)

    def sum_by_question(self, values: NDArray[np.generic] | None = None) -> NDArray[np.float64]:
        return _sum_by_group(self.question, values, len(self.questions))


def summarize_attempts(attempts: Attempts) -> AttemptSummary:
    ranks = rank_by_slug(attempts.questions)
    pair_keys = attempts.student.astype(np.int64) * len(ranks) + ranks[attempts.question]
    order = argsort_stable(pair_keys)
    start_indices = np.flatnonzero(np.diff(pair_keys[order], prepend=-1))
    end_indices = np.append(start_indices, len(order))[1:]
    passed = attempts.passed[order]
    pass_indices = np.append(np.flatnonzero(passed), len(order))
    cumulative_pass_counts = np.concatenate([[0], np.cumsum(passed)])
    next_pass_indices = pass_indices[cumulative_pass_counts[start_indices]]
    first_row_indices = order[start_indices]
    return AttemptSummary(
        student_count=len(attempts.students),
        questions=attempts.questions,
        student=attempts.student[first_row_indices],
        question=attempts.question[first_row_indices],
        passed=next_pass_indices < end_indices,
        failure_count=(np.minimum(next_pass_indices, end_indices) - start_indices).astype(np.int32),
        has_failure=cumulative_pass_counts[end_indices] - cumulative_pass_counts[start_indices]
        < end_indices - start_indices,
        last_time=attempts.time[order[end_indices - 1]],
    )


def rank_by_slug(questions: tuple[QuestionFacts, ...]) -> NDArray[np.intp]:
    """Return each question's index when sorted by slug."""
    order = sorted(range(len(questions)), key=lambda index: questions[index].slug)
    return np.argsort(order)


def _sum_by_group(
    group_indices: NDArray[np.int32], values: NDArray[np.generic] | None, group_count: int
) -> NDArray[np.float64]:
    weights = None if values is None else values.astype(np.float64)
    return np.bincount(group_indices, weights, group_count).astype(np.float64)
