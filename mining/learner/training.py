"""Train a network's weights on features and outcomes."""

import warnings

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from mining.arrays import Floats
from mining.learner.features import FEATURE_NAMES
from mining.learner.model import Network

_L2_PENALTY = 30.0
_MIN_HIDDEN_LAYER_EXAMPLES = 1000
"""The minimum count of the minority outcome. With fewer examples, the hidden layer overfits."""
_HIDDEN_UNIT_COUNT = 48
_HIDDEN_LAYER_WEIGHT = 0.7


def train_network(features: Floats, outcomes: Floats, prior: Network, seed: int) -> Network:
    """Train a network. Each outcome is 1, 0, or a probability if the label is censored."""
    linear_weights = _fit_logistic_regression(features, outcomes, prior.linear_weights)
    if min(outcomes.sum(), (1 - outcomes).sum()) < _MIN_HIDDEN_LAYER_EXAMPLES:
        return Network(dict(zip(FEATURE_NAMES, linear_weights.tolist(), strict=True)))

    # A weighted mean of both models' log-odds can be represented as a single network.
    classifier = _fit_hidden_layer(features, outcomes, seed)
    constant_index = FEATURE_NAMES.index("constant")
    unit_weights = np.column_stack(
        [classifier.coefs_[0].T, _HIDDEN_LAYER_WEIGHT * classifier.coefs_[1]]
    )
    unit_weights[:, constant_index] += classifier.intercepts_[0]
    linear_weights *= 1 - _HIDDEN_LAYER_WEIGHT
    linear_weights[constant_index] += _HIDDEN_LAYER_WEIGHT * classifier.intercepts_[1][0]
    weights = dict(zip(FEATURE_NAMES, linear_weights.tolist(), strict=True))
    return Network(weights, tuple(map(tuple, unit_weights.tolist())))


def _fit_logistic_regression(features: Floats, outcomes: Floats, prior_weights: Floats) -> Floats:
    """Fit a logistic regression with an L2 penalty centred on `prior_weights`.

    scikit-learn supports only a penalty centred on zero.
    """

    def compute_loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        log_odds, deviation = features @ weights, weights - prior_weights
        loss = (
            np.logaddexp(0, log_odds).sum()
            - log_odds @ outcomes
            + _L2_PENALTY * deviation @ deviation / 2
        )
        return loss, (expit(log_odds) - outcomes) @ features + _L2_PENALTY * deviation

    def compute_hessian(weights: Floats) -> Floats:
        probabilities = expit(features @ weights)
        likelihood_hessian: Floats = (features.T * (probabilities * (1 - probabilities))) @ features
        return likelihood_hessian + _L2_PENALTY * np.eye(len(prior_weights))

    result = minimize(
        compute_loss_and_gradient,
        prior_weights,
        jac=True,
        hess=compute_hessian,
        method="trust-exact",
        tol=1e-2,
    )
    return np.array(result.x)


def _fit_hidden_layer(features: Floats, outcomes: Floats, seed: int) -> MLPClassifier:
    classifier = MLPClassifier(
        (_HIDDEN_UNIT_COUNT,),
        alpha=0.02,
        batch_size=256,
        learning_rate_init=0.0015,
        max_iter=12 if len(outcomes) > 20_000 else 25,
        random_state=seed,
    )
    # The low `max_iter` is deliberate early stopping, to prevent overfitting.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return classifier.fit(
            features, np.random.default_rng(seed).random(len(outcomes)) < outcomes
        )
