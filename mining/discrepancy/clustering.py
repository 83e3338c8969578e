"""OPTICS clustering that is independent of row order and labels duplicate rows equally."""

import heapq
import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.cluster import cluster_optics_xi

from mining.arrays import Floats, Indices
from mining.discrepancy.spanning_tree import find_spanning_edges

# From Tran et al. (2023). `compute_reachability` requires a value of at most 3.
MIN_SAMPLES = 3
NOISE = -1
SILHOUETTE_SAMPLE_SIZE = 1000
_NEIGHBOUR_COUNT = 12
_DISTANCE_DECIMALS = 10
_DISTANCE_BATCH_SIZE = 2_000_000


@dataclass(frozen=True)
class Clustering:
    """The sorted distinct `rows`, with the student count and cluster label of each."""

    rows: Floats
    counts: Indices
    row_labels: Indices
    labels: Indices
    """A zero-based cluster label, or NOISE, for each input point."""

    @property
    def cluster_count(self) -> int:
        return int(self.row_labels.max()) + 1


def cluster_points(points: Floats) -> Clustering:
    order = np.lexsort(points.T[::-1])
    is_first = np.append(True, np.diff(points[order], axis=0).any(axis=1))
    unique_rows = points[order[is_first]]
    row_indices = np.empty(len(points), dtype=np.intp)
    row_indices[order] = is_first.cumsum() - 1
    duplicate_counts = np.bincount(row_indices)
    # Duplicates beyond MIN_SAMPLES do not change any core distance, so omit them.
    repeated_indices = np.repeat(
        np.arange(len(unique_rows)), np.minimum(duplicate_counts, MIN_SAMPLES)
    )
    labels = np.full(len(unique_rows), NOISE)
    np.maximum.at(labels, repeated_indices, _run_optics(unique_rows[repeated_indices]))
    is_clustered = labels != NOISE
    if is_clustered.any():
        labels[is_clustered] = np.unique(labels[is_clustered], return_inverse=True)[1]
    else:
        # Noise is defined relative to clusters. If there are none, use a single cluster.
        labels[:] = 0
    return Clustering(unique_rows, duplicate_counts, labels, labels[row_indices])


def _run_optics(points: Floats) -> Indices:
    if len(points) < MIN_SAMPLES:
        return np.full(len(points), NOISE)
    ordering, reachability, predecessor = compute_reachability(points)
    with np.errstate(divide="ignore"):
        labels: Indices = cluster_optics_xi(
            reachability=reachability,
            predecessor=predecessor,
            ordering=ordering,
            min_samples=MIN_SAMPLES,
        )[0]
    return labels


def compute_reachability(points: Floats) -> tuple[Indices, Floats, Indices]:
    """Return the OPTICS ordering, with each point's reachability and predecessor.

    OPTICS computes all pairwise distances, but for MIN_SAMPLES <= 3 a minimum spanning tree
    suffices. The tree path between two points has no edge longer than their distance. Each interior
    point of that path has two neighbours within that distance, which also bounds its core distance,
    so the path edge that leaves the visited set has a reachability no greater than the direct edge.
    Nearest-neighbour edges are added to break ties as scikit-learn does.
    """
    point_count = len(points)
    distances, neighbours = KDTree(points).query(points, min(_NEIGHBOUR_COUNT, point_count))
    tree_sources, tree_targets = find_spanning_edges(points, distances, neighbours).T
    tree_lengths = np.linalg.norm(points[tree_sources] - points[tree_targets], axis=1)
    sources = np.concatenate(
        [np.repeat(np.arange(point_count), neighbours.shape[1]), tree_sources, tree_targets]
    )
    edge_lengths = np.concatenate([distances.ravel(), tree_lengths, tree_lengths])
    source_order = sources.argsort(kind="stable")
    targets = np.concatenate([neighbours.ravel(), tree_targets, tree_sources])[source_order].data
    core_distances = distances[sources, MIN_SAMPLES - 1]
    edge_weights = (
        np.maximum(edge_lengths, core_distances).round(_DISTANCE_DECIMALS)[source_order].data
    )
    start_indices = sources[source_order].searchsorted(np.arange(point_count + 1)).tolist()

    ordering: list[int] = []
    reachability = [math.inf] * point_count
    predecessor = [-1] * point_count
    is_visited = [False] * point_count
    frontier = [(math.inf, 0)]
    while frontier:
        _, point_index = heapq.heappop(frontier)
        if is_visited[point_index]:
            continue
        is_visited[point_index] = True
        ordering.append(point_index)
        edge_slice = slice(start_indices[point_index], start_indices[point_index + 1])
        for target_index, edge_weight in zip(
            targets[edge_slice], edge_weights[edge_slice], strict=True
        ):
            if edge_weight < reachability[target_index] and not is_visited[target_index]:
                reachability[target_index], predecessor[target_index] = edge_weight, point_index
                heapq.heappush(frontier, (edge_weight, target_index))
    return np.array(ordering), np.array(reachability), np.array(predecessor)


def compute_silhouette(clustering: Clustering) -> float | None:
    """Return the mean silhouette of non-noise points, or None for fewer than two clusters.

    Above SILHOUETTE_SAMPLE_SIZE distinct rows, average over a sample of that size. Distances still
    use all points, because sampling both sides would empty most small clusters.
    """
    if clustering.cluster_count < 2:
        return None
    order = clustering.row_labels.argsort(kind="stable")
    order = order[clustering.row_labels[order] != NOISE]
    rows, counts = clustering.rows[order], clustering.counts[order]
    labels = clustering.row_labels[order]
    cluster_sizes = np.bincount(labels, counts)
    start_indices = labels.searchsorted(np.arange(len(cluster_sizes)))
    sample_indices, weights = np.arange(len(rows)), counts
    if len(rows) > SILHOUETTE_SAMPLE_SIZE:
        sample_offsets = (
            (np.arange(SILHOUETTE_SAMPLE_SIZE) + 0.5) * counts.sum() / SILHOUETTE_SAMPLE_SIZE
        )
        sample_indices, weights = np.unique(
            counts.cumsum().searchsorted(sample_offsets), return_counts=True
        )
    scores = []
    for batch_indices in np.array_split(
        sample_indices, 1 + len(sample_indices) * len(rows) // _DISTANCE_BATCH_SIZE
    ):
        distance_sums = np.add.reduceat(
            cdist(rows[batch_indices], rows) * counts, start_indices, axis=1
        )
        own_cluster_indices, peer_counts = (
            (np.arange(len(batch_indices)), labels[batch_indices]),
            cluster_sizes[labels[batch_indices]] - 1,
        )
        intra_distance = distance_sums[own_cluster_indices] / np.maximum(peer_counts, 1)
        distance_sums[own_cluster_indices] = np.inf
        inter_distance = (distance_sums / cluster_sizes).min(axis=1)
        scores.append(
            np.where(
                peer_counts,
                (inter_distance - intra_distance) / np.maximum(inter_distance, intra_distance),
                0,
            )
        )
    return float(np.average(np.concatenate(scores), weights=weights))
