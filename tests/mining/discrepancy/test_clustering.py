import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import OPTICS
from sklearn.metrics import silhouette_score

from mining.discrepancy.clustering import (
    NOISE,
    cluster_points,
    compute_reachability,
    compute_silhouette,
)


def generate_blobs(seed, column_count=3, blob_size=30):
    rng = np.random.default_rng(seed)
    points = np.concatenate(
        [
            rng.normal(centre, 0.02, (blob_size, column_count))
            for centre in rng.random((5, column_count))
        ]
    )
    return points[np.lexsort(points.T[::-1])]


def generate_marks(seed, student_count=300):
    return np.random.default_rng(seed).binomial(6, 0.7, (student_count, 3)) / 6


@pytest.mark.parametrize("column_count", [2, 6])
def test_clusters_match_sklearn_without_ties(column_count):
    points = generate_blobs(column_count, column_count)
    assert (
        cluster_points(points).labels.tolist() == OPTICS(min_samples=3).fit(points).labels_.tolist()
    )


@pytest.mark.parametrize("points", [generate_marks(1, 150), generate_blobs(3).round(2)])
def test_ordering_selects_minimum_reachability_with_ties(points):
    ordering, reachability, _ = compute_reachability(points)
    distances = cdist(points, points)
    edge_weights = np.maximum(distances, np.sort(distances)[:, [2]])
    assert sorted(ordering) == list(range(len(points)))
    for visited_count in range(1, len(points)):
        expected = edge_weights[np.ix_(ordering[:visited_count], ordering[visited_count:])].min()
        assert reachability[ordering[visited_count]] == pytest.approx(expected, abs=1e-9)


def test_labels_are_order_independent_and_equal_for_duplicate_rows():
    points = generate_marks(2)
    labels = cluster_points(points).labels
    permutation = np.random.default_rng(0).permutation(len(points))
    assert cluster_points(points[permutation]).labels.tolist() == labels[permutation].tolist()
    assert len(np.unique(np.column_stack([points, labels]), axis=0)) == len(
        np.unique(points, axis=0)
    )
    assert 0 < (labels == NOISE).sum() < len(points) / 2


@pytest.mark.parametrize("points", [[[0, 1]], [[0, 1], [1, 0]], [[1, 1]] * 9])
def test_degenerate_input_has_no_noise_or_silhouette(points):
    clustering = cluster_points(np.array(points, dtype=float))
    assert set(clustering.labels) == {0}
    assert compute_silhouette(clustering) is None


@pytest.mark.parametrize(
    ("points", "tolerance"), [(generate_marks(4), 1e-6), (generate_blobs(5, blob_size=700), 0.01)]
)
def test_silhouette_matches_sklearn_with_and_without_sampling(points, tolerance):
    clustering = cluster_points(points)
    is_clustered = clustering.labels != NOISE
    expected = silhouette_score(points[is_clustered], clustering.labels[is_clustered])
    assert compute_silhouette(clustering) == pytest.approx(expected, abs=tolerance)
