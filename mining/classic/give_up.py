"""The give-up point: the mean failure count at which students abandon a question."""

from fractions import Fraction
from statistics import mean

import numpy as np

from mining.classic.findings import GiveUpPoint
from mining.classic.tally import AttemptSummary

IDLE_SECONDS = 2 * 24 * 60 * 60
MIN_CASES = 20


def compute_give_up_point(summary: AttemptSummary, now: float | None = None) -> GiveUpPoint:
    """Return the mean over questions of the mean failure count of abandoned attempts.

    An open question attempted within IDLE_SECONDS of `now` is not abandoned. If `now` is None or
    timestamps are missing, every unpassed question counts as abandoned.
    """
    is_abandoned = ~summary.passed
    if now is not None:
        is_closed = np.array([question.closed for question in summary.questions], dtype=bool)
        is_in_progress = (now - summary.last_time < IDLE_SECONDS) & ~is_closed[summary.question]
        is_abandoned &= ~is_in_progress
    case_count = int(is_abandoned.sum())
    if case_count < MIN_CASES:
        return GiveUpPoint(cases=case_count)
    student_counts = summary.sum_by_question(is_abandoned)
    submission_counts = summary.sum_by_question(summary.failure_count * is_abandoned)
    # Use exact fractions: floating-point error above 3 would round up to 4.
    means = [
        Fraction(int(submission_counts[index]), int(student_counts[index]))
        for index in np.flatnonzero(student_counts)
    ]
    return GiveUpPoint(float(mean(means)), case_count, "mined")
