"""Online scoring of one student. It depends only on NumPy, so web requests can import it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from mining.arrays import Floats
from mining.attempts import QuestionFacts
from mining.learner.features import FEATURE_NAMES, extract_features
from mining.learner.model import LearnerModel
from mining.learner.trace import QuestionState, Step, Trace

_MASTERY_THRESHOLD = 0.6


@dataclass(frozen=True)
class Mastery:
    topic: str
    level: float
    """In the range [0, 1]."""
    tried: int
    passed: int
    solid: bool


class Learner:
    """Scores one student's `history`. `questions` describes slugs without a fitted profile."""

    def __init__(
        self, model: LearnerModel, questions: Mapping[str, QuestionFacts], history: Iterable[Step]
    ) -> None:
        self.model = model
        self._trace = Trace(model.norms, questions, history)

    def get_failure_count(self, slug: str) -> int:
        return self._trace.questions.get(slug, QuestionState()).failure_count

    def has_passed(self, slug: str) -> bool:
        return self._trace.questions.get(slug, QuestionState()).pass_count > 0

    def predict_pass_probabilities(self, slugs: Iterable[str]) -> list[float]:
        """Return the probability that the next submission passes, for each question in `slugs`."""
        return list(
            self.model.passing.predict_probabilities(self._build_feature_matrix(slugs)).tolist()
        )

    def predict_risk(self, slug: str) -> float:
        """Return the give-up risk for question `slug`. See `LearnerModel.predict_risks`."""
        return float(self.model.predict_risks(self._build_feature_matrix([slug]))[0])

    def compute_mastery(self) -> list[Mastery]:
        """Return the mastery of each attempted topic, sorted by descending level.

        Use only the student's results, so that the level is explainable. Failures reduce the credit
        for a pass, and older questions decay exponentially.
        """
        states_by_topic = defaultdict(list)
        for slug, state in sorted(
            self._trace.questions.items(), key=lambda slug_and_state: slug_and_state[1].last_step
        ):
            for topic in self._trace.get_profile(slug).topics:
                states_by_topic[topic].append(state)
        topic_masteries = [
            _compute_topic_mastery(topic, states) for topic, states in states_by_topic.items()
        ]
        return sorted(topic_masteries, key=lambda mastery: (-mastery.level, mastery.topic))

    def _build_feature_matrix(self, slugs: Iterable[str]) -> Floats:
        rows = [list(extract_features(self._trace, slug).values()) for slug in slugs]
        return np.array(rows, np.float64).reshape(-1, len(FEATURE_NAMES))


def _compute_topic_mastery(topic: str, states: list[QuestionState]) -> Mastery:
    earned_credit, max_credit = 0.25, 0.5
    for state in states:
        credit = max(1 - 0.05 * state.failure_count, 0.7) if state.pass_count else 0.0
        earned_credit, max_credit = 0.8 * earned_credit + credit, 0.8 * max_credit + 1
    level = earned_credit / max_credit
    passed_count = sum(state.pass_count > 0 for state in states)
    return Mastery(topic, level, len(states), passed_count, level >= _MASTERY_THRESHOLD)
