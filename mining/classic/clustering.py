"""Deterministic k-means whose result is independent of row order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from threadpoolctl import ThreadpoolController

RESTART_COUNT = 10
LOWEST, MIDDLE, HIGHEST = 0, 1, 2

_thread_controller = ThreadpoolController()


def fit_kmeans(points: NDArray[np.floating], cluster_count: int) -> KMeans:
    """Fit `cluster_count` clusters, capped at the number of distinct points."""
    rows = np.ascontiguousarray(points)
    row_bytes = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    # `np.unique` sorts the points, which removes the dependence on row order.
    _, unique_indices, duplicate_counts = np.unique(
        row_bytes, return_index=True, return_counts=True
    )
    model = KMeans(min(cluster_count, len(unique_indices)), n_init=RESTART_COUNT, random_state=0)
    # Multithreaded summation order is nondeterministic and can change near-tie assignments.
    with _thread_controller.limit(limits=1):
        return model.fit(rows[unique_indices], sample_weight=duplicate_counts)


def rank_clusters(scores: Sequence[tuple[float, ...]]) -> NDArray[np.int8]:
    """Rank up to three clusters by their score tuples, compared lexicographically.

    Two clusters get LOWEST and HIGHEST unless their first elements tie. A single cluster gets
    MIDDLE.
    """
    levels = np.full(len(scores), MIDDLE, dtype=np.int8)
    order = sorted(range(len(scores)), key=scores.__getitem__)
    if len(scores) == 3 or scores[order[0]][0] < scores[order[-1]][0]:
        levels[order[0]], levels[order[-1]] = LOWEST, HIGHEST
    return levels
