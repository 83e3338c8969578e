"""Cohort-level baseline statistics for each question."""

import math
from dataclasses import dataclass, field

from mining.attempts import QuestionFacts

FIRST_ATTEMPT, RETRY, AFTER_PASS = range(3)
"""Attempt stages: the first attempt, an attempt after only failures, an attempt after a pass."""

_ESTIMATE_LOG_ODDS = {"easy": 0.8, "medium": 0.0, None: 0.0, "hard": -0.8}


def to_log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def to_probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@dataclass(frozen=True)
class QuestionProfile:
    """Cohort statistics for one question. The field names are stored JSON keys."""

    topics: tuple[str, ...] = ()
    rates: tuple[float, ...] = (0.5, 0.35, 0.6)
    """The pass probability at each attempt stage."""
    leaving: float = 0.12
    """The probability that a student abandons the unsolved question after a failure."""
    students: int = 0
    sharpness: float = 0.0
    """Item discrimination, relative to the average question."""
    links: dict[str, float] = field(default_factory=dict)
    """The weight of the residual on each earlier question as a predictor for this question."""
    after: dict[str, float] = field(default_factory=dict)
    """The mean residual on this question, keyed by the immediately preceding question."""


@dataclass(frozen=True)
class Baselines:
    """Baseline statistics for a course's questions."""

    typical: QuestionProfile = field(default_factory=QuestionProfile)
    topic_ease: dict[str, float] = field(default_factory=dict)
    """Each topic's log-odds offset from the `typical` profile."""
    profiles: dict[str, QuestionProfile] = field(default_factory=dict)

    def estimate_profile(self, question: QuestionFacts) -> QuestionProfile:
        """Estimate an unattempted question's profile from its difficulty estimate and topics."""
        topic_offsets = [self.topic_ease.get(topic, 0.0) for topic in question.topics]
        offset = _ESTIMATE_LOG_ODDS[question.estimate] + sum(topic_offsets) / max(
            len(topic_offsets), 1
        )
        rates = tuple(to_probability(to_log_odds(rate) + offset) for rate in self.typical.rates)
        give_up_rate = to_probability(to_log_odds(self.typical.leaving) - offset / 2)
        return QuestionProfile(question.topics, rates, give_up_rate)
