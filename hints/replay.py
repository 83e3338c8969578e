"""Evaluate hint policies offline on a log, using only data available at each decision.

Replay measures coverage. Measuring the effect of hints requires an experiment.
"""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hints import timing
from mining.arrays import Floats, Mask
from mining.attempts import Attempts
from mining.classic.ability import compute_ability_groups
from mining.classic.findings import ABILITIES
from mining.classic.give_up import compute_give_up_point
from mining.classic.tally import summarize_attempts
from mining.learner.baselines import FIRST_ATTEMPT
from mining.learner.fitting import fit_learner_model
from mining.learner.rows import (
    build_feature_matrices,
    find_episodes,
    rank_within_group,
    sample_students,
    select_rows,
)

MAX_REPLAY_ROWS = 200_000
"""Larger logs are sampled by student."""
_FOLD_COUNT = 5
_SECONDS_PER_DAY = 24 * 60 * 60
_WEAK_GROUP_INDEX = ABILITIES.index("weak")

ReportProgress = Callable[[int, int], None]


@dataclass(frozen=True)
class PolicyCoverage:
    name: str
    hinted: float
    """The fraction of attempted questions that triggered a hint automatically."""
    reached: float | None
    """The fraction of abandoned questions that triggered a hint, or None if none was abandoned."""


@dataclass(frozen=True)
class Replay:
    policies: tuple[PolicyCoverage, ...]
    students: int
    attempted: int
    abandoned: int
    in_time_order: bool
    sampled: bool


class DecisionPoint(NamedTuple):
    """Whether each policy triggers a hint: before `row` if `failure_count` is 0, else after it."""

    row: int
    failure_count: int
    urgency: float
    static: bool
    classic: bool
    adaptive: bool


@dataclass(frozen=True)
class _Split:
    """A mask of evaluation rows and the log used to train for them."""

    rows: Mask
    training_log: Attempts
    now: float | None


def compute_classic_hint_rate(
    attempts: Attempts, weak_students: Collection[str], give_up_point: float
) -> float:
    """Return the fraction of attempted questions on which the classic policy triggers."""
    attempt_summary, weak_student_ids = summarize_attempts(attempts), set(weak_students)
    is_weak = np.array(
        [student_id in weak_student_ids for student_id in attempts.students], np.bool_
    )
    is_hinted = is_weak[attempt_summary.student] | (
        attempt_summary.failure_count >= math.ceil(give_up_point)
    )
    return float(is_hinted.mean()) if len(is_hinted) else 0.0


def replay_policies(
    attempts: Attempts,
    seed: int = 0,
    utc_offset: float = 0,
    report_progress: ReportProgress = lambda *_: None,
) -> Replay | None:
    """Return each policy's coverage, or None if `attempts` is empty.

    Days end at local midnight, `utc_offset` seconds ahead of UTC.
    """
    if not len(attempts):
        return None
    log = sample_students(attempts, MAX_REPLAY_ROWS, seed)
    episodes = find_episodes(log)
    decisions = iterate_decisions(log, seed, utc_offset, report_progress)
    peak_urgency = np.zeros(episodes.count)
    hint_masks_by_policy = {
        name: np.zeros(episodes.count, np.bool_) for name in ("static", "classic", "adaptive")
    }
    for decision in decisions:
        episode_index = episodes.episode[decision.row]
        peak_urgency[episode_index] = max(peak_urgency[episode_index], decision.urgency)
        for name, mask in hint_masks_by_policy.items():
            mask[episode_index] |= getattr(decision, name)
    is_abandoned = np.bincount(episodes.episode, episodes.is_abandoned) > 0
    return Replay(
        _compute_coverage(hint_masks_by_policy, peak_urgency, is_abandoned),
        students=len(log.students),
        attempted=episodes.count,
        abandoned=int(is_abandoned.sum()),
        in_time_order=_has_times(log),
        sampled=len(log) < len(attempts),
    )


def iterate_decisions(
    log: Attempts,
    seed: int = 0,
    utc_offset: float = 0,
    report_progress: ReportProgress = lambda *_: None,
) -> Iterator[DecisionPoint]:
    """Yield a decision before each first attempt and after each failure that precedes a pass."""
    # Reset `closed`, which would leak future information into earlier decisions.
    log = replace(
        log, questions=tuple(replace(question, closed=False) for question in log.questions)
    )
    episodes, has_times, processed_count = find_episodes(log), _has_times(log), 0
    failure_counts = rank_within_group(episodes.episode) + 1
    untimed_weak_mask = None if has_times else _classify_weak_rows(log)
    for split in _split_by_day(log, utc_offset) if has_times else _split_by_student(log):
        attempt_summary = summarize_attempts(split.training_log)
        give_up_point = compute_give_up_point(attempt_summary, split.now).mean
        is_weak = compute_ability_groups(attempt_summary) == _WEAK_GROUP_INDEX
        weak_student_ids = [
            log.students[student_index] for student_index in np.flatnonzero(is_weak)
        ]
        model = fit_learner_model(
            split.training_log,
            seed,
            compute_classic_hint_rate(split.training_log, weak_student_ids, give_up_point),
        )
        weak_mask = is_weak[log.student] if untimed_weak_mask is None else untimed_weak_mask

        first_attempt_mask = split.rows & (episodes.stage == FIRST_ATTEMPT)
        unsolved_mask = split.rows & episodes.is_unsolved
        risks = model.predict_risks(
            np.concatenate(
                build_feature_matrices(model.norms, log, first_attempt_mask, unsolved_mask)
            )
        )
        row_indices = np.concatenate(
            [np.flatnonzero(first_attempt_mask), np.flatnonzero(unsolved_mask)]
        )
        decision_failure_counts = [0] * int(first_attempt_mask.sum())
        decision_failure_counts += failure_counts[unsolved_mask].tolist()
        for row_index, failure_count, risk in zip(
            row_indices.tolist(), decision_failure_counts, risks.tolist(), strict=True
        ):
            classic_trigger = timing.get_classic_trigger(
                failure_count, give_up_point, weak_mask[row_index]
            )
            yield DecisionPoint(
                row_index,
                failure_count,
                model.compute_urgency(failure_count, risk),
                static=timing.get_static_trigger(failure_count, give_up_point).kind is not None,
                classic=classic_trigger.kind is not None,
                adaptive=timing.get_risk_trigger(failure_count, risk, model).kind is not None,
            )
        processed_count += int(split.rows.sum())
        report_progress(processed_count, len(log))


def _compute_coverage(
    hint_masks_by_policy: dict[str, Mask], peak_urgency: Floats, is_abandoned: Mask
) -> tuple[PolicyCoverage, ...]:
    hint_budget = int(hint_masks_by_policy["classic"].sum())
    # Choose the threshold that matches the classic policy's hint count, without using outcomes.
    # Episodes tied at the threshold get no hint.
    budget_matched_mask = peak_urgency > np.append(np.sort(peak_urgency)[::-1], -1)[hint_budget]
    masks = {
        "none": np.zeros_like(is_abandoned),
        "static": hint_masks_by_policy["static"],
        "classic": hint_masks_by_policy["classic"],
        "adaptive": budget_matched_mask,
        "adaptive-live": hint_masks_by_policy["adaptive"],
        "oracle": is_abandoned & (np.cumsum(is_abandoned) <= hint_budget),
    }
    return tuple(
        PolicyCoverage(
            name,
            float(mask.mean()),
            float(mask[is_abandoned].mean()) if is_abandoned.any() else None,
        )
        for name, mask in masks.items()
    )


def _has_times(log: Attempts) -> bool:
    return not np.isnan(log.time).any()


def _split_by_day(log: Attempts, utc_offset_seconds: float) -> Iterator[_Split]:
    """Yield a chronological split at each midnight where the log has grown enough to refit."""
    row_days = (log.time + utc_offset_seconds) // _SECONDS_PER_DAY
    unique_days, row_counts = np.unique(row_days, return_counts=True)
    start_days, trained_row_count = [unique_days[0]], 0
    for current_day, earlier_row_count in zip(unique_days[1:], np.cumsum(row_counts), strict=False):
        if earlier_row_count >= trained_row_count * (1.05 if trained_row_count < 10_000 else 1.5):
            start_days.append(current_day)
            trained_row_count = int(earlier_row_count)
    for start_day, end_day in zip(start_days, [*start_days[1:], np.inf], strict=True):
        row_mask = (row_days >= start_day) & (row_days < end_day)
        yield _Split(
            row_mask,
            select_rows(log, row_days < start_day),
            float(start_day * _SECONDS_PER_DAY - utc_offset_seconds),
        )


def _split_by_student(log: Attempts) -> Iterator[_Split]:
    row_folds = log.student % _FOLD_COUNT
    for held_out_fold in np.unique(row_folds):
        yield _Split(row_folds == held_out_fold, select_rows(log, row_folds != held_out_fold), None)


def _classify_weak_rows(log: Attempts) -> Mask:
    """Return a mask of rows whose student is in the weak group, for a log without timestamps.

    Assume that students progress at the same rate, and recluster every few submissions. Comparing
    partial histories with complete ones would classify every new student as weak.
    """
    step_index = rank_within_group(log.student)
    is_weak, cutoff = np.zeros(len(log), np.bool_), 5
    while cutoff <= step_index.max():
        groups = compute_ability_groups(summarize_attempts(select_rows(log, step_index < cutoff)))
        is_weak[step_index >= cutoff] = (
            groups[log.student[step_index >= cutoff]] == _WEAK_GROUP_INDEX
        )
        cutoff += max(5, cutoff // 4)
    return is_weak
