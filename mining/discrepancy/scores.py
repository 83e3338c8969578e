"""Scores in columnar form, sorted independently of input order."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mining.arrays import Floats, Indices
from mining.discrepancy.records import Item, Record


@dataclass(frozen=True)
class Scores:
    """Parallel arrays with one entry per score. Missing scores have no entry."""

    students: tuple[str, ...]
    items: tuple[Item, ...]
    student: Indices
    item: Indices
    score: Floats
    earned_at: Floats
    replaced_at: Floats


def collect_scores(records: Iterable[Record]) -> Scores:
    codes_by_student: dict[str, int] = {}
    codes_by_item: dict[Item, int] = {}
    buffer = array("d")
    for student_id, item, score, earned_time, replaced_time in records:
        student_code = codes_by_student.setdefault(student_id, len(codes_by_student))
        item_code = codes_by_item.setdefault(item, len(codes_by_item))
        buffer.extend((student_code, item_code, score, earned_time, replaced_time))
    student_codes, item_codes, scores, earned_at, replaced_at = (
        np.frombuffer(buffer).reshape(-1, 5).T
    )
    student_indices = _compute_ranks(list(codes_by_student))[student_codes.astype(np.intp)]
    item_indices = _compute_ranks(list(codes_by_item))[item_codes.astype(np.intp)]
    order = np.lexsort((scores, item_indices * len(codes_by_student) + student_indices))
    return Scores(
        tuple(sorted(codes_by_student)),
        tuple(sorted(codes_by_item)),
        student_indices[order],
        item_indices[order],
        scores[order],
        earned_at[order],
        replaced_at[order],
    )


def _compute_ranks(keys: list[str] | list[Item]) -> Indices:
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
