"""Batch prediction over a submission log."""

import numpy as np

from mining.arrays import Floats, Mask
from mining.attempts import Attempts
from mining.learner.model import LearnerModel
from mining.learner.rows import build_feature_matrices

_BATCH_SIZE = 100_000


def predict_pass_probabilities(
    model: LearnerModel, attempts: Attempts, history_mask: Mask | None = None
) -> Floats:
    """Return each row's pass probability, given the student's earlier rows in `history_mask`."""
    probabilities = np.empty(len(attempts))
    row_batch_indices = (np.cumsum(np.bincount(attempts.student)) // _BATCH_SIZE)[attempts.student]
    for batch_index in np.unique(row_batch_indices):
        row_mask = row_batch_indices == batch_index
        features, _ = build_feature_matrices(
            model.norms, attempts, row_mask, np.zeros_like(row_mask), history_mask
        )
        probabilities[row_mask] = model.passing.predict_probabilities(features)
    return probabilities
