"""Build a score matrix for each formative and summative assessment pair with common topics."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mining.arrays import Floats, Indices
from mining.discrepancy.scores import Scores

# Round means so that values that differ only by floating-point error compare equal.
DECIMALS = 12


@dataclass(frozen=True)
class Matrix:
    """One row per student with both assessments, one column per common topic; NaN if missing."""

    formative: str
    summative: str
    topics: tuple[str, ...]
    students: Indices
    practice: Floats
    exam: Floats
    examined_with: tuple[tuple[str, ...], ...]

    def build_points(self) -> Floats:
        """Return the clustering input, with duplicate practice columns removed."""
        practice_scores = _impute_missing(self.practice)
        distinct_columns = {column.tobytes(): column for column in practice_scores.T}
        return np.column_stack([*distinct_columns.values(), _impute_missing(self.exam)]).round(
            DECIMALS
        )


def _impute_missing(scores: Floats) -> Floats:
    # Distances need every coordinate. Imputing the student's mean adds no score difference.
    return np.where(np.isnan(scores), np.nanmean(scores, axis=1, keepdims=True), scores)


def build_matrices(scores: Scores) -> Iterator[Matrix]:
    practice_assessments = group_items_by_topic(scores, summative=False)
    for summative_name, exam_items in group_items_by_topic(scores, summative=True).items():
        exam_scores_by_topic = {
            topic: compute_topic_scores(scores, item_indices)
            for topic, item_indices in exam_items.items()
        }
        start_times = _compute_start_times(
            scores,
            {item_index for item_indices in exam_items.values() for item_index in item_indices},
        )
        topics_by_scores = defaultdict(list)
        for topic in sorted(exam_scores_by_topic):
            topics_by_scores[exam_scores_by_topic[topic].tobytes()].append(topic)
        for formative_name, practice_items in practice_assessments.items():
            if not (topics := sorted(practice_items.keys() & exam_scores_by_topic.keys())):
                continue
            practice_scores = np.column_stack(
                [compute_topic_scores(scores, practice_items[slug], start_times) for slug in topics]
            )
            exam_scores = np.column_stack([exam_scores_by_topic[topic] for topic in topics])
            has_both_scores = ~np.isnan(practice_scores - exam_scores)
            if len(student_indices := np.flatnonzero(has_both_scores.any(axis=1))):
                column_indices = np.flatnonzero(has_both_scores.any(axis=0))
                topics = [topics[column_index] for column_index in column_indices]
                yield Matrix(
                    formative_name,
                    summative_name,
                    tuple(topics),
                    student_indices,
                    practice_scores[student_indices][:, column_indices],
                    exam_scores[student_indices][:, column_indices],
                    tuple(
                        tuple(
                            other_slug
                            for other_slug in topics_by_scores[exam_scores_by_topic[slug].tobytes()]
                            if other_slug != slug
                        )
                        for slug in topics
                    ),
                )


def group_items_by_topic(scores: Scores, summative: bool) -> dict[str, dict[str, list[int]]]:
    """Return item indices by assessment and topic, for assessments that match `summative`."""
    groups: dict[str, dict[str, list[int]]] = {}
    for index, item in enumerate(scores.items):
        if item.summative == summative:
            for topic in set(item.topics):
                groups.setdefault(item.assessment, {}).setdefault(topic, []).append(index)
    return groups


def compute_topic_scores(
    scores: Scores, item_indices: Iterable[int], as_of: Floats | None = None
) -> Floats:
    """Return each student's mean score over `item_indices`.

    Use the scores in effect at each student's `as_of` time, or the current scores if it is None.
    """
    entry_indices = _select_entry_indices(scores, item_indices)
    cutoff = np.inf if as_of is None else as_of[scores.student[entry_indices]]
    entry_indices = entry_indices[
        ~(scores.earned_at[entry_indices] > cutoff) & ~(scores.replaced_at[entry_indices] <= cutoff)
    ]
    student_indices, student_count = scores.student[entry_indices], len(scores.students)
    with np.errstate(invalid="ignore"):
        means = np.bincount(
            student_indices, scores.score[entry_indices], student_count
        ) / np.bincount(student_indices, None, student_count)
    return means.round(DECIMALS)


def _compute_start_times(scores: Scores, item_indices: Iterable[int]) -> Floats:
    entry_indices = _select_entry_indices(scores, item_indices)
    start_times = np.full(len(scores.students), np.inf)
    np.fmin.at(start_times, scores.student[entry_indices], scores.earned_at[entry_indices])
    return start_times


def _select_entry_indices(scores: Scores, item_indices: Iterable[int]) -> Indices:
    return np.concatenate(
        [
            np.arange(*scores.item.searchsorted([item_index, item_index + 1]))
            for item_index in item_indices
        ]
    )
