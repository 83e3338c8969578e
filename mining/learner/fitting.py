"""Fit the learner model to a submission log."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from mining.arrays import Floats, Mask
from mining.attempts import Attempts
from mining.learner.baselines import FIRST_ATTEMPT
from mining.learner.model import PRIOR_GIVE_UP_NETWORK, PRIOR_PASS_NETWORK, LearnerModel
from mining.learner.profiling import fit_baselines
from mining.learner.rows import (
    Episodes,
    build_feature_matrices,
    find_episodes,
    rank_within_group,
    sample_students,
    select_rows,
)
from mining.learner.training import train_network

MAX_TRAINING_ROWS = 250_000
"""Larger logs are sampled by student."""
_FOLD_COUNT = 5
_MIN_EPISODES = 50
_MAX_FAILURES = 10
_THRESHOLD_RANGE = (0.1, 0.95)


def fit_learner_model(
    attempts: Attempts, seed: int = 0, hint_rate: float | None = None
) -> LearnerModel:
    """Fit baselines and both networks to `attempts`.

    `hint_rate` is the target fraction of attempted questions that trigger a hint automatically.
    """
    if not len(attempts):
        return LearnerModel()
    attempts = sample_students(attempts, MAX_TRAINING_ROWS, seed)
    episodes, now = find_episodes(attempts), float(np.fmax.reduce(attempts.time))
    pre_features, post_features = _extract_out_of_fold_features(attempts, episodes.is_unsolved, now)
    # The thread count affects summation order, and therefore floating-point results.
    with threadpool_limits(1):
        model = LearnerModel(
            fit_baselines(attempts, now),
            train_network(
                pre_features, attempts.passed.astype(np.float64), PRIOR_PASS_NETWORK, seed
            ),
            train_network(
                post_features,
                episodes.compute_give_up_labels(attempts, now)[episodes.is_unsolved],
                PRIOR_GIVE_UP_NETWORK,
                seed,
            ),
        )
    if episodes.count < _MIN_EPISODES:
        return model
    model = replace(model, most_failures=_MAX_FAILURES)
    if hint_rate is None:
        return model
    threshold = np.quantile(
        _compute_peak_urgency(model, episodes, pre_features, post_features), 1 - hint_rate
    )
    return replace(model, threshold=float(np.clip(threshold, *_THRESHOLD_RANGE)))


def _extract_out_of_fold_features(
    attempts: Attempts, is_unsolved: Mask, now: float
) -> tuple[Floats, Floats]:
    """Return out-of-fold features before each row and after each `is_unsolved` row.

    Baselines fitted on a row's own outcome would leak the label into its features.
    """
    row_folds = attempts.student * _FOLD_COUNT // len(attempts.students)
    fold_features = []
    for held_out_mask in (row_folds == fold_index for fold_index in np.unique(row_folds)):
        baselines = fit_baselines(select_rows(attempts, ~held_out_mask), now)
        fold_features.append(
            build_feature_matrices(baselines, attempts, held_out_mask, is_unsolved & held_out_mask)
        )
    pre_features, post_features = zip(*fold_features, strict=True)
    return np.concatenate(pre_features), np.concatenate(post_features)


def _compute_peak_urgency(
    model: LearnerModel, episodes: Episodes, pre_features: Floats, post_features: Floats
) -> Floats:
    peak_urgencies, is_first_attempt = np.zeros(episodes.count), episodes.stage == FIRST_ATTEMPT
    peak_urgencies[episodes.episode[is_first_attempt]] = model.predict_risks(
        pre_features[is_first_attempt]
    )
    failure_counts = rank_within_group(episodes.episode)[episodes.is_unsolved] + 1
    urgencies = list(
        map(
            model.compute_urgency,
            failure_counts.tolist(),
            model.predict_risks(post_features).tolist(),
            strict=True,
        )
    )
    np.maximum.at(peak_urgencies, episodes.episode[episodes.is_unsolved], urgencies)
    return peak_urgencies
