"""Log transformations for fitting, prediction and replay."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mining.arrays import Floats, Indices, Mask
from mining.attempts import Attempts
from mining.classic.give_up import IDLE_SECONDS
from mining.learner.baselines import AFTER_PASS, FIRST_ATTEMPT, RETRY, Baselines
from mining.learner.features import FEATURE_NAMES, extract_features
from mining.learner.trace import Trace

_RECENT_GIVE_UP_PROBABILITY = 0.5


def select_rows(attempts: Attempts, row_selector: Indices | Mask) -> Attempts:
    return replace(
        attempts,
        student=attempts.student[row_selector],
        question=attempts.question[row_selector],
        passed=attempts.passed[row_selector],
        time=attempts.time[row_selector],
        diagnosed=attempts.diagnosed[row_selector],
    )


def sample_students(attempts: Attempts, max_rows: int, seed: int) -> Attempts:
    """Sample complete student histories until `max_rows` is reached, grouping rows by student.

    Sampling is ordered by student id, so it is independent of how rows are interleaved.
    """
    row_counts = np.bincount(attempts.student, minlength=len(attempts.students))
    active_indices = np.array(
        sorted(np.flatnonzero(row_counts), key=attempts.students.__getitem__), np.intp
    )
    sampled_indices = np.random.default_rng(seed).permutation(active_indices)
    sampled_indices = sampled_indices[
        np.cumsum(row_counts[sampled_indices]) - row_counts[sampled_indices] < max_rows
    ]
    new_indices = np.full(len(row_counts), -1, np.int32)
    new_indices[sampled_indices] = np.arange(len(sampled_indices))
    row_indices = np.flatnonzero(new_indices[attempts.student] >= 0)
    sample = select_rows(
        attempts, row_indices[np.argsort(new_indices[attempts.student[row_indices]], kind="stable")]
    )
    student_ids = tuple(attempts.students[student_index] for student_index in sampled_indices)
    return replace(sample, students=student_ids, student=new_indices[sample.student])


@dataclass(frozen=True)
class Episodes:
    """Per-row episode data. An episode is one student's submissions to one question."""

    count: int
    episode: Indices
    stage: Indices
    is_unsolved: Mask
    """True for a failure that precedes any pass in its episode."""
    is_abandoned: Mask
    """True for the last row of an episode without a pass."""

    def compute_give_up_labels(self, attempts: Attempts, now: float) -> Floats:
        """Return `is_abandoned` as labels, with a soft label for rows within IDLE_SECONDS of `now`.

        Dropping those censored rows would bias the give-up rate of new questions towards zero.
        """
        return (
            np.where(now - attempts.time < IDLE_SECONDS, _RECENT_GIVE_UP_PROBABILITY, 1.0)
            * self.is_abandoned
        )


def find_episodes(attempts: Attempts) -> Episodes:
    pair_keys = attempts.student.astype(np.int64) * len(attempts.questions) + attempts.question
    _, first_row_indices, episode_indices = np.unique(
        pair_keys, return_index=True, return_inverse=True
    )
    row_indices = np.arange(len(attempts))
    last_row_indices, first_pass_indices = (
        first_row_indices.copy(),
        np.full(len(first_row_indices), len(attempts)),
    )
    np.maximum.at(last_row_indices, episode_indices, row_indices)
    np.minimum.at(
        first_pass_indices, episode_indices[attempts.passed], row_indices[attempts.passed]
    )
    stages = np.select(
        [
            row_indices == first_row_indices[episode_indices],
            row_indices <= first_pass_indices[episode_indices],
        ],
        [FIRST_ATTEMPT, RETRY],
        AFTER_PASS,
    )
    is_unsolved = row_indices < first_pass_indices[episode_indices]
    return Episodes(
        len(first_row_indices),
        episode_indices,
        stages,
        is_unsolved,
        is_unsolved & (row_indices == last_row_indices[episode_indices]),
    )


def build_feature_matrices(
    baselines: Baselines,
    attempts: Attempts,
    pre_mask: Mask,
    post_mask: Mask,
    history_mask: Mask | None = None,
) -> tuple[Floats, Floats]:
    """Return features before each row in `pre_mask` and after each row in `post_mask`.

    Only rows in `history_mask` (default: all) are added to a student's history.
    """
    pre_features, post_features = (
        np.empty((mask.sum(), len(FEATURE_NAMES))) for mask in (pre_mask, post_mask)
    )
    pre_indices, post_indices = np.cumsum(pre_mask) - 1, np.cumsum(post_mask) - 1
    slugs = [question_index.slug for question_index in attempts.questions]
    questions_by_slug = dict(zip(slugs, attempts.questions, strict=True))
    history_mask = np.ones(len(attempts), np.bool_) if history_mask is None else history_mask
    columns = (attempts.question, attempts.passed, attempts.time, history_mask, pre_mask, post_mask)
    for row_indices in _group_rows_by_student(attempts, attempts.student[pre_mask | post_mask]):
        trace = Trace(baselines, questions_by_slug)
        for (
            row_index,
            question_index,
            passed,
            time,
            is_in_history,
            in_pre_mask,
            in_post_mask,
        ) in zip(
            row_indices.tolist(), *(column[row_indices].tolist() for column in columns), strict=True
        ):
            if in_pre_mask:
                pre_features[pre_indices[row_index]] = list(
                    extract_features(trace, slugs[question_index]).values()
                )
            if is_in_history:
                trace.record_step(slugs[question_index], passed, time)
            if in_post_mask:
                post_features[post_indices[row_index]] = list(
                    extract_features(trace, slugs[question_index]).values()
                )
    return pre_features, post_features


def _group_rows_by_student(attempts: Attempts, student_indices: NDArray[np.int32]) -> list[Indices]:
    row_indices = np.flatnonzero(np.isin(attempts.student, student_indices))
    row_indices = row_indices[np.argsort(attempts.student[row_indices], kind="stable")]
    return np.split(row_indices, np.flatnonzero(np.diff(attempts.student[row_indices])) + 1)


def rank_within_group(group_indices: NDArray[np.integer]) -> Indices:
    """Return each row's zero-based index within its group."""
    order = np.argsort(group_indices, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(
        group_indices[order], group_indices[order]
    )
    return ranks
