"""Evaluates the ranker's boosted trees from plain weights, without scikit-learn."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import msgspec

WEIGHTS_PATH = Path(__file__).with_name("weights.json")

Node = tuple[int, float, int, int]
"""A feature index, a threshold and two child indexes. A leaf is `(-1, value, 0, 0)`."""


class LineModel(msgspec.Struct, frozen=True):
    features: list[str]
    trees: list[list[Node]]
    calibration: list[float]
    """The weights of `get_calibration_inputs` in a logistic regression."""

    def score_line(self, features: Mapping[str, float]) -> float:
        feature_values = [features.get(name, 0) for name in self.features]
        score = 0.0
        for tree in self.trees:
            feature_index, threshold_or_value, left_index, right_index = tree[0]
            while feature_index >= 0:
                feature_index, threshold_or_value, left_index, right_index = tree[
                    left_index
                    if feature_values[feature_index] <= threshold_or_value
                    else right_index
                ]
            score += threshold_or_value
        return score

    def predict_probabilities(self, lines: Sequence[Mapping[str, float]]) -> list[float]:
        """Return the fault probability of each of `lines`, calibrated for the best line."""
        scores = list(map(self.score_line, lines))
        logits = (math.sumprod(self.calibration, row) for row in get_calibration_inputs(scores))
        return [1 / (1 + math.exp(-max(logit, -30))) for logit in logits]


class Ranker(msgspec.Struct, frozen=True):
    static: LineModel
    searched: LineModel
    syntax_error_confidence: float
    """How often the line given for a syntax error is one that the student then changed."""


def get_calibration_inputs(scores: Sequence[float]) -> list[tuple[float, float, float]]:
    """Return an intercept term, the score and its log-softmax, for each of `scores`."""
    max_score = max(scores, default=0)
    log_total = max_score + math.log(sum(math.exp(score - max_score) for score in scores) or 1)
    return [(1.0, score, score - log_total) for score in scores]


@cache
def load_ranker() -> Ranker:
    return msgspec.json.decode(WEIGHTS_PATH.read_bytes(), type=Ranker)
