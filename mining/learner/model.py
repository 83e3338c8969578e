"""The fitted learner model. It stores question parameters and no per-student data."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mining.arrays import Floats
from mining.learner.baselines import Baselines
from mining.learner.features import FEATURE_NAMES

_MAX_LOG_ODDS = 7
LOW_PASS_PROBABILITY = 0.2
"""A pre-emptive hint requires a first-attempt pass probability below this value."""


@dataclass(frozen=True)
class Network:
    """A logistic regression, plus one ReLU hidden layer if there was enough training data."""

    weights: dict[str, float]
    """Linear weights, keyed by feature name."""
    units: tuple[tuple[float, ...], ...] = ()
    """One row per hidden unit: its input weights, then its output weight."""

    @cached_property
    def linear_weights(self) -> Floats:
        return np.array([self.weights.get(name, 0.0) for name in FEATURE_NAMES])

    @cached_property
    def _layer_weights(self) -> tuple[Floats, Floats]:
        units = np.array(self.units).reshape(-1, len(FEATURE_NAMES) + 1)
        return units[:, :-1].copy(), units[:, -1].copy()

    def predict_probabilities(self, features: Floats) -> Floats:
        hidden_weights, output_weights = self._layer_weights
        # Unlike `@`, einsum has a summation order independent of batch size and thread count.
        activations = np.maximum(np.einsum("rf,uf->ru", features, hidden_weights), 0)
        log_odds = np.einsum("rf,f->r", features, self.linear_weights) + np.einsum(
            "ru,u->r", activations, output_weights
        )
        probabilities: Floats = 1 / (1 + np.exp(-log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)))
        return probabilities


# Course-independent priors. Training is regularized towards these weights.
PRIOR_PASS_NETWORK = Network(
    {"expected": 1.0, "ability": 0.8, "topic_ability": 0.2, "retry": 0.3, "failures": -0.3}
)
PRIOR_GIVE_UP_NETWORK = Network({"leaving": 2.0, "ability": -0.3, "leaving_habit": 0.7})


@dataclass(frozen=True)
class LearnerModel:
    """`LearnerModel()` is the prior model, used for a course without submissions."""

    norms: Baselines = field(default_factory=Baselines)
    passing: Network = PRIOR_PASS_NETWORK
    """Predicts the probability that the next submission passes."""
    leaving: Network = PRIOR_GIVE_UP_NETWORK
    """Predicts the probability that the student abandons the question after a failure."""
    threshold: float = 0.4
    """The give-up risk that triggers a hint automatically."""
    most_failures: int = 4
    """The failure count that triggers a hint regardless of risk. It is low for an unfitted model.
    """

    def predict_risks(self, features: Floats) -> Floats:
        """Return P(give up | the student gives up now or passes on the next attempt).

        Delaying a hint misses students who give up now and avoids hinting those who pass next. The
        others fail again and are re-evaluated. Before the first attempt, the risk is zero unless
        the pass probability is below LOW_PASS_PROBABILITY.
        """
        pass_probabilities = self.passing.predict_probabilities(features)
        give_up_probabilities = self.leaving.predict_probabilities(features)
        risks: Floats = give_up_probabilities / (
            give_up_probabilities + (1 - give_up_probabilities) * pass_probabilities
        )
        is_unattempted = features[:, FEATURE_NAMES.index("failures")] == 0
        first_failure_probabilities = np.where(
            pass_probabilities < LOW_PASS_PROBABILITY, 1 - pass_probabilities, 0
        )
        return risks * np.where(is_unattempted, first_failure_probabilities, 1)

    def compute_urgency(self, failure_count: int, risk: float) -> float:
        """Return the score that is compared with `threshold`."""
        return risk + (failure_count >= self.most_failures)
