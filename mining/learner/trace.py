"""Running statistics over one student's submissions, updated in constant time per step.

A residual is the outcome (1 or 0) minus the baseline pass rate for the question and stage. The
residual sum divided by the variance sum estimates ability in log-odds.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import nan

from mining.attempts import QuestionFacts
from mining.learner.baselines import AFTER_PASS, FIRST_ATTEMPT, RETRY, Baselines, QuestionProfile

Step = tuple[str, bool, float]
"""A marked submission: question slug, passed, seconds since the epoch (NaN if unknown)."""

_SESSION_TIMEOUT_SECONDS = 1800


@dataclass(slots=True)
class QuestionState:
    stage: int = FIRST_ATTEMPT
    failure_count: int = 0
    pass_count: int = 0
    last_residual: float = 0.0
    last_step: int = 0


@dataclass(slots=True)
class TopicState:
    residual_sum: float = 0.0
    variance_sum: float = 0.0
    residual_ema: float = 0.0
    attempt_count: int = 0
    pass_count: int = 0


class Trace:
    def __init__(
        self,
        baselines: Baselines,
        questions: Mapping[str, QuestionFacts],
        history: Iterable[Step] = (),
    ) -> None:
        self._baselines, self._facts = baselines, questions
        self._estimated_profiles: dict[str, QuestionProfile] = {}
        self.questions: dict[str, QuestionState] = {}
        self.topics: dict[str, TopicState] = {}
        self.step_count = self.pass_count = self.solved_count = 0
        self.residual_sum = self.variance_sum = self.first_residual_sum = (
            self.first_variance_sum
        ) = 0.0
        # Exponential moving averages of residuals, over about 2, 7, 20 and 80 steps.
        self.short_ema = self.medium_ema = self.long_ema = self.very_long_ema = 0.0
        self.last_residual = self.second_last_residual = self.pass_ema = 0.0
        self.last_question, self.last_passed = "", False
        self.time = self.session_start = self.idle_seconds = nan
        self.max_failures_before_pass = 0
        self.expected_give_ups = self.give_up_ema = 0.0
        for slug, passed, time in history:
            self.record_step(slug, passed, time)

    def get_profile(self, slug: str) -> QuestionProfile:
        profile = self._baselines.profiles.get(slug) or self._estimated_profiles.get(slug)
        if profile is None:
            question = self._facts.get(slug) or QuestionFacts(slug, ())
            profile = self._estimated_profiles[slug] = self._baselines.estimate_profile(question)
        return profile

    def record_step(self, slug: str, passed: bool, time: float) -> None:
        profile = self.get_profile(slug)
        state = self.questions.get(slug) or self.questions.setdefault(slug, QuestionState())
        rate = profile.rates[state.stage]
        residual = passed - rate
        self._record_ability(profile, state, passed, residual, rate * (1 - rate))
        self._record_persistence(slug, profile, state, passed, time)

        self.short_ema += 0.4 * (residual - self.short_ema)
        self.medium_ema += 0.15 * (residual - self.medium_ema)
        self.long_ema += 0.05 * (residual - self.long_ema)
        self.very_long_ema += 0.012 * (residual - self.very_long_ema)
        self.pass_ema += 0.3 * (passed - 0.5 - self.pass_ema)
        self.second_last_residual, self.last_residual = self.last_residual, residual
        self.last_question, self.last_passed = slug, passed

        self.step_count += 1
        state.last_residual, state.last_step = residual, self.step_count
        if passed:
            self.pass_count += 1
            state.pass_count += 1
            state.stage = AFTER_PASS
        else:
            state.failure_count += 1
            state.stage = AFTER_PASS if state.pass_count else RETRY

    def _record_ability(
        self,
        profile: QuestionProfile,
        state: QuestionState,
        passed: bool,
        residual: float,
        variance: float,
    ) -> None:
        # Down-weight repeated attempts at one question, because they are correlated.
        weight = (1 + state.failure_count + state.pass_count) ** -0.5
        self.residual_sum += residual * weight
        self.variance_sum += variance * weight
        if state.stage == FIRST_ATTEMPT:
            self.first_residual_sum += residual
            self.first_variance_sum += variance
        for topic_slug in profile.topics:
            topic_state = self.topics.get(topic_slug) or self.topics.setdefault(
                topic_slug, TopicState()
            )
            topic_state.residual_sum += residual * weight
            topic_state.variance_sum += variance * weight
            topic_state.residual_ema += 0.25 * (residual - topic_state.residual_ema)
            topic_state.attempt_count += 1
            topic_state.pass_count += passed

    def _record_persistence(
        self, slug: str, profile: QuestionProfile, state: QuestionState, passed: bool, time: float
    ) -> None:
        if self.step_count and slug != self.last_question:
            previous_state = self.questions[self.last_question]
            if previous_state.failure_count:
                self.give_up_ema += 0.3 * ((not previous_state.pass_count) - self.give_up_ema)
        if state.stage != AFTER_PASS:
            if passed:
                self.solved_count += 1
                self.max_failures_before_pass = max(
                    self.max_failures_before_pass, state.failure_count
                )
            else:
                self.expected_give_ups += profile.leaving
        self.idle_seconds, self.time = time - self.time, time
        if not self.idle_seconds < _SESSION_TIMEOUT_SECONDS:
            self.session_start = time
