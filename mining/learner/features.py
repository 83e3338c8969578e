"""Extract features for a student and a question, for both training and online scoring.

Features are scaled to about unit variance, so that one L2 penalty suits every weight. The feature
names are keys in stored models.
"""

from math import log, log1p

from mining.learner.baselines import (
    AFTER_PASS,
    FIRST_ATTEMPT,
    RETRY,
    Baselines,
    QuestionProfile,
    to_log_odds,
)
from mining.learner.trace import QuestionState, TopicState, Trace

_EMPTY_QUESTION_STATE = QuestionState()
_EMPTY_TOPIC_STATE = TopicState()


def extract_features(trace: Trace, slug: str) -> dict[str, float]:
    profile, state = trace.get_profile(slug), trace.questions.get(slug, _EMPTY_QUESTION_STATE)
    ability = trace.residual_sum / (trace.variance_sum + 2)
    return {
        "constant": 1.0,
        **_extract_question_features(trace, slug, profile, state, ability),
        **_extract_student_features(trace, ability),
        **_extract_related_features(trace, slug, profile, state, ability),
        **_extract_persistence_features(trace, profile, state),
    }


def _extract_question_features(
    trace: Trace, slug: str, profile: QuestionProfile, state: QuestionState, ability: float
) -> dict[str, float]:
    expected_log_odds = to_log_odds(profile.rates[state.stage])
    is_last_question = slug == trace.last_question
    return {
        "expected": expected_log_odds,
        "first_rate": to_log_odds(profile.rates[FIRST_ATTEMPT]) / 2,
        "retry_rate": to_log_odds(profile.rates[RETRY]) / 2,
        "little_known": 1 / (1 + profile.students / 10),
        "sharpness": profile.sharpness,
        "retry": state.stage == RETRY,
        "again": state.stage == AFTER_PASS,
        "failures": log1p(state.failure_count),
        "passes": log1p(state.pass_count),
        "just_failed": is_last_question and not trace.last_passed,
        "just_passed": is_last_question and trace.last_passed,
        "returning": state.stage != FIRST_ATTEMPT and not is_last_question,
        "steps_away": log1p(trace.step_count - state.last_step) / 3 if state.last_step else 0.0,
        "own_surprise": state.last_residual,
        "ability_once_begun": ability * (state.stage != FIRST_ATTEMPT),
        "ability_by_sharpness": ability * profile.sharpness,
        "ability_by_expected": ability * expected_log_odds / 2,
    }


def _extract_student_features(trace: Trace, ability: float) -> dict[str, float]:
    return {
        "ability": ability,
        "first_try_ability": trace.first_residual_sum / (trace.first_variance_sum + 2),
        "all_failures": log1p(trace.step_count - trace.pass_count) / 3,
        "all_passes": log1p(trace.pass_count) / 3,
        "form_short": 2 * trace.short_ema,
        "form_medium": 3 * trace.medium_ema,
        "form_long": 5 * trace.long_ema,
        "form_longest": 8 * trace.very_long_ema,
        "last_surprise": trace.last_residual,
        "second_last_surprise": trace.second_last_residual,
        "last_passed": trace.last_passed - 0.5 if trace.step_count else 0.0,
        "recent_passes": 2 * trace.pass_ema,
    }


def _extract_related_features(
    trace: Trace, slug: str, profile: QuestionProfile, state: QuestionState, ability: float
) -> dict[str, float]:
    excess_ability = recent_residual = log_attempts = pass_rate = 0.0
    for topic_slug in profile.topics:
        topic_state = trace.topics.get(topic_slug, _EMPTY_TOPIC_STATE)
        excess_ability += (topic_state.residual_sum - topic_state.variance_sum * ability) / (
            topic_state.variance_sum + 1.5
        )
        recent_residual += topic_state.residual_ema
        log_attempts += log1p(topic_state.attempt_count)
        pass_rate += (topic_state.pass_count + 1) / (topic_state.attempt_count + 2) - 0.5
    topic_count = len(profile.topics) or 1
    linked_residuals = [
        weight * trace.questions[linked_slug].last_residual
        for linked_slug, weight in profile.links.items()
        if linked_slug in trace.questions
    ]
    previous_slug = trace.last_question
    return {
        "topic_ability": excess_ability / topic_count,
        "topic_form": 3 * recent_residual / topic_count,
        "topic_tries": log_attempts / topic_count / 2,
        "topic_pass_rate": 2 * pass_rate / topic_count,
        "linked": sum(linked_residuals),
        "linked_at_first": sum(linked_residuals) * (state.stage == FIRST_ATTEMPT),
        "strongest_link": 2 * max(linked_residuals, key=abs, default=0.0),
        "linked_share": len(linked_residuals) / (len(profile.links) or 1),
        "order": 10 * profile.after.get(previous_slug, 0.0),
        "unusual_order": previous_slug != slug and previous_slug not in profile.after,
    }


def _extract_persistence_features(
    trace: Trace, profile: QuestionProfile, state: QuestionState
) -> dict[str, float]:
    is_retry = state.stage == RETRY
    unsolved_count = len(trace.questions) - trace.solved_count - is_retry
    expected_give_up_count = (
        trace.expected_give_ups - is_retry * state.failure_count * profile.leaving
    )
    has_timestamps = trace.idle_seconds >= 0
    return {
        "leaving": to_log_odds(profile.leaving) / 2,
        "leaving_habit": log((unsolved_count + 1) / (max(expected_give_up_count, 0) + 1)),
        "unsolved_share": to_log_odds((unsolved_count + 0.5) / (len(trace.questions) + 3)) / 2 + 1,
        "moved_on_lately": 2 * trace.give_up_ema,
        "beyond_patience": is_retry
        * (log1p(state.failure_count) - log1p(trace.max_failures_before_pass))
        / 2,
        "pause": min(log1p(trace.idle_seconds / 60), 4) / 2 if has_timestamps else 0.0,
        "sitting": log1p(max(trace.time - trace.session_start, 0) / 600) / 2
        if has_timestamps
        else 0.0,
    }


FEATURE_NAMES = tuple(extract_features(Trace(Baselines(), {}), ""))
