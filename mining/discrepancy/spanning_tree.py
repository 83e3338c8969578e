"""Euclidean minimum spanning tree, using Boruvka's algorithm on k-d trees."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from mining.arrays import Floats, Indices


def find_spanning_edges(points: Floats, distances: Floats, neighbours: Indices) -> Indices:
    """Return edges that include a minimum spanning tree of `points`.

    `distances` and `neighbours` describe each point's nearest neighbours.
    """
    indices = np.arange(len(points))
    component_labels, component_count = indices, len(points)
    edges = [np.empty((0, 2), dtype=np.intp)]
    while component_count > 1:
        external_distances = np.where(
            component_labels[neighbours] != component_labels[:, None], distances, np.inf
        )
        nearest_indices = external_distances.argmin(axis=1)
        edge_lengths, target_indices = (
            external_distances[indices, nearest_indices],
            neighbours[indices, nearest_indices],
        )
        min_lengths = np.full(component_count, np.inf)
        np.minimum.at(min_lengths, component_labels, edge_lengths)
        # Skip the largest component: it is the most expensive to query and others merge into it.
        is_merging = component_labels != np.bincount(component_labels).argmax()
        is_unresolved = (
            is_merging & np.isinf(edge_lengths) & (distances[:, -1] < min_lengths[component_labels])
        )
        if is_unresolved.any():
            _find_external_neighbours(
                points,
                component_labels,
                is_unresolved,
                min_lengths[component_labels],
                edge_lengths,
                target_indices,
            )
        length_order = np.lexsort((edge_lengths, component_labels))
        source_indices = length_order[
            component_labels[length_order].searchsorted(np.arange(component_count))
        ]
        source_indices = source_indices[is_merging[source_indices]]
        edges.append(np.column_stack([source_indices, target_indices[source_indices]]))
        adjacency = coo_array(
            (
                np.ones(len(source_indices)),
                (
                    component_labels[source_indices],
                    component_labels[target_indices[source_indices]],
                ),
            ),
            (component_count,) * 2,
        )
        component_count, merged_labels = connected_components(adjacency, directed=False)
        component_labels = merged_labels[component_labels]
    return np.concatenate(edges)


def _find_external_neighbours(
    points: Floats,
    component_labels: Indices,
    is_unresolved: np.ndarray,
    distance_bounds: Floats,
    edge_lengths: Floats,
    target_indices: Indices,
) -> None:
    """Update `edge_lengths` and `target_indices` for points with no neighbour in another component.

    Any two component codes differ in at least one bit, so one k-d tree per bit and bit value covers
    all other components. That is much faster than one tree per component.
    """
    query_components = np.unique(component_labels[is_unresolved])
    component_code = np.where(
        np.isin(component_labels, query_components),
        query_components.searchsorted(component_labels) + 1,
        0,
    )
    for bit in range(len(query_components).bit_length()):
        for bit_value in (0, 1):
            query_indices = np.flatnonzero(
                is_unresolved & ((component_code >> bit & 1) == bit_value)
            )
            candidate_indices = np.flatnonzero((component_code >> bit & 1) != bit_value)
            if len(query_indices) and len(candidate_indices):
                tree = KDTree(points[candidate_indices], balanced_tree=False)
                distances, nearest_indices = tree.query(
                    points[query_indices], distance_upper_bound=distance_bounds[query_indices].max()
                )
                is_closer = distances < edge_lengths[query_indices]
                edge_lengths[query_indices[is_closer]], target_indices[query_indices[is_closer]] = (
                    distances[is_closer],
                    candidate_indices[nearest_indices[is_closer]],
                )
