"""Fit question profiles. Every estimate is shrunk towards a prior."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from mining.arrays import Floats, Indices
from mining.attempts import Attempts
from mining.learner.baselines import FIRST_ATTEMPT, Baselines, QuestionProfile
from mining.learner.rows import Episodes, find_episodes

_LINK_WINDOW = 12
"""The number of preceding submissions searched for linked questions."""
_MAX_LINKS_PER_QUESTION = 8
_MIN_PAIRS = 5


def fit_baselines(attempts: Attempts, now: float) -> Baselines:
    """Fit baselines to `attempts`, in which each student's rows must be contiguous."""
    if not len(attempts):
        return Baselines()
    episodes = find_episodes(attempts)
    question_indices = attempts.question
    question_count = len(attempts.questions)
    student_counts = np.bincount(
        question_indices[episodes.stage == FIRST_ATTEMPT], minlength=question_count
    )
    give_up_labels = episodes.compute_give_up_labels(attempts, now)
    baselines = _fit_course_baselines(attempts, episodes, give_up_labels)
    priors = [baselines.estimate_profile(question) for question in attempts.questions]
    rates = _fit_pass_rates(attempts, episodes, np.array([prior.rates for prior in priors]))
    give_up_rates = _compute_smoothed_means(
        question_indices[episodes.is_unsolved],
        give_up_labels[episodes.is_unsolved],
        np.array([prior_profile.leaving for prior_profile in priors]),
        15,
    )

    expected_rates = rates[question_indices, episodes.stage]
    raw_residuals, variance = (
        attempts.passed - expected_rates,
        expected_rates * (1 - expected_rates),
    )
    other_question_residuals = _broadcast_group_sums(attempts.student, raw_residuals)
    other_question_residuals -= _broadcast_group_sums(episodes.episode, raw_residuals)
    ability = other_question_residuals / (_broadcast_group_sums(attempts.student, variance) + 2)
    residuals = raw_residuals - variance * ability
    discrimination = np.bincount(question_indices, residuals * ability, question_count) / (
        np.bincount(question_indices, variance * ability**2, question_count) + 4
    )
    links, order_effects = _fit_links(attempts, residuals), _fit_order_effects(attempts, residuals)
    profiles = {
        question.slug: QuestionProfile(
            question.topics,
            tuple(rates[index].tolist()),
            float(give_up_rates[index]),
            int(student_counts[index]),
            float(discrimination[index]),
            links.get(index, {}),
            order_effects.get(index, {}),
        )
        for index, question in enumerate(attempts.questions)
        if student_counts[index]
    }
    return replace(baselines, profiles=profiles)


def _broadcast_group_sums(group_indices: np.ndarray, values: Floats) -> Floats:
    """Return, for each row, the sum of `values` over its group."""
    return np.asarray(np.bincount(group_indices, values)[group_indices], np.float64)


def _compute_smoothed_means(
    group_indices: np.ndarray, values: np.ndarray, prior: Floats, prior_weight: float | Floats
) -> Floats:
    """Return each group's mean, smoothed with `prior_weight` pseudo-observations at `prior`."""
    smoothed_sums = np.bincount(group_indices, values, len(prior)) + prior_weight * prior
    means: Floats = smoothed_sums / (
        np.bincount(group_indices, minlength=len(prior)) + prior_weight
    )
    return means.clip(0.01, 0.99)


def _fit_course_baselines(
    attempts: Attempts, episodes: Episodes, give_up_labels: Floats
) -> Baselines:
    prior, question_count = QuestionProfile(), len(attempts.questions)
    rates = _compute_smoothed_means(episodes.stage, attempts.passed, np.array(prior.rates), 10)
    give_up_rate = (give_up_labels.sum() + 20 * prior.leaving) / (episodes.is_unsolved.sum() + 20)
    expected_rates = rates[episodes.stage]
    variance = np.bincount(attempts.question, expected_rates * (1 - expected_rates), question_count)
    offsets = np.bincount(attempts.question, attempts.passed - expected_rates, question_count) / (
        variance + 1
    )
    offsets_by_topic = defaultdict(list)
    for index in np.flatnonzero(variance):
        for topic in attempts.questions[index].topics:
            offsets_by_topic[topic].append(float(offsets[index].clip(-3, 3)))
    return Baselines(
        QuestionProfile(rates=tuple(rates.tolist()), leaving=float(give_up_rate)),
        {topic: sum(values) / (len(values) + 3) for topic, values in offsets_by_topic.items()},
    )


def _fit_pass_rates(attempts: Attempts, episodes: Episodes, prior_rates: Floats) -> Floats:
    """Return pass rates by question and stage, adjusted for student ability (selection bias)."""
    is_first_attempt, cell_indices = (
        episodes.stage == FIRST_ATTEMPT,
        attempts.question * 3 + episodes.stage,
    )
    prior_weights = np.tile([3.0, 8.0, 8.0], len(prior_rates))

    def estimate_rates(outcomes: Floats) -> Floats:
        first_attempt_rates = _compute_smoothed_means(
            attempts.question[is_first_attempt],
            outcomes[is_first_attempt],
            prior_rates[:, FIRST_ATTEMPT],
            3,
        )
        # Later stages have few rows, so shift their prior by half the first-attempt offset.
        shift = np.outer(
            logit(first_attempt_rates) - logit(prior_rates[:, FIRST_ATTEMPT]), [0, 0.5, 0.5]
        )
        prior = expit(logit(prior_rates) + shift).ravel()
        return _compute_smoothed_means(cell_indices, outcomes, prior, prior_weights)

    outcomes = attempts.passed.astype(np.float64)
    expected_rates = estimate_rates(outcomes)[cell_indices]
    variance = expected_rates * (1 - expected_rates)
    ability = _broadcast_group_sums(attempts.student, outcomes - expected_rates) / (
        _broadcast_group_sums(attempts.student, variance) + 2
    )
    return estimate_rates(outcomes - variance * ability).reshape(-1, 3)


def _find_row_pairs(attempts: Attempts, max_lag: int) -> tuple[Indices, Indices, Indices, Indices]:
    """Find pairs of one student's rows on different questions, at most `max_lag` apart.

    Return the earlier rows, the later rows, each row pair's index into the distinct question pairs,
    and those question pairs as (later, earlier).
    """
    student_indices, question_indices = attempts.student, attempts.question.astype(np.intp)
    start_indices_by_lag = [
        np.flatnonzero(
            (student_indices[lag:] == student_indices[:-lag])
            & (question_indices[lag:] != question_indices[:-lag])
        )
        for lag in range(1, max_lag + 1)
    ]
    earlier_indices = np.concatenate(start_indices_by_lag)
    later_indices = np.concatenate(
        [row_indices + lag for lag, row_indices in enumerate(start_indices_by_lag, 1)]
    )
    question_count = len(attempts.questions)
    keys, pair_indices = np.unique(
        question_indices[later_indices] * question_count + question_indices[earlier_indices],
        return_inverse=True,
    )
    return (
        earlier_indices,
        later_indices,
        pair_indices,
        np.column_stack(np.divmod(keys, question_count)),
    )


def _fit_links(attempts: Attempts, residuals: Floats) -> dict[int, dict[str, float]]:
    earlier_indices, later_indices, pair_indices, question_pairs = _find_row_pairs(
        attempts, _LINK_WINDOW
    )
    sum_of_squares = np.bincount(pair_indices, residuals[earlier_indices] ** 2)
    slopes = np.bincount(pair_indices, residuals[earlier_indices] * residuals[later_indices]) / (
        sum_of_squares + 10
    )
    ranked_pairs = np.argsort(-np.abs(slopes) * np.sqrt(sum_of_squares), kind="stable")
    ranked_pairs = ranked_pairs[np.bincount(pair_indices)[ranked_pairs] >= _MIN_PAIRS]
    # The signed square preserves strong links and shrinks spurious ones towards zero.
    weights = 20 * slopes * np.abs(slopes)
    links: dict[int, dict[str, float]] = defaultdict(dict)
    for (target_index, source_index), weight in zip(
        question_pairs[ranked_pairs].tolist(), weights[ranked_pairs], strict=True
    ):
        if len(links[target_index]) < _MAX_LINKS_PER_QUESTION:
            links[target_index][attempts.questions[source_index].slug] = float(weight)
    return links


def _fit_order_effects(attempts: Attempts, residuals: Floats) -> dict[int, dict[str, float]]:
    _, later_indices, pair_indices, question_pairs = _find_row_pairs(attempts, 1)
    pair_counts = np.bincount(pair_indices)
    effects = np.bincount(pair_indices, residuals[later_indices]) / (pair_counts + 12)
    is_frequent = pair_counts >= _MIN_PAIRS
    order_effects: dict[int, dict[str, float]] = defaultdict(dict)
    for (target_index, source_index), effect in zip(
        question_pairs[is_frequent].tolist(), effects[is_frequent], strict=True
    ):
        order_effects[target_index][attempts.questions[source_index].slug] = float(effect)
    return order_effects
