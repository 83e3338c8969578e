"""Merges the rows, columns and sheets that hold one assessment into one mark per item."""

from collections import Counter
from dataclasses import dataclass, field

from challenge.gradebook.scores_file import Mark, Marks
from challenge.gradebook.spreadsheets import headers
from challenge.gradebook.spreadsheets.sittings import (
    ResitRule,
    Sitting,
    apply_resit_rule,
    is_attended,
)
from mining.discrepancy.records import Item

ABSENT = Mark(None)
# Compared by identity. Unlike an absence, an unreadable cell does not clear a saved score.
OMITTED = Mark(None)


@dataclass
class Block:
    """One assessment's first-sitting columns, or its resit columns, on one sheet."""

    students: list[str | None]
    is_resit: bool
    marks: dict[Item, list[Mark]] = field(default_factory=dict)
    maxima: dict[Item, float] = field(default_factory=dict)

    @property
    def is_total(self) -> bool:
        """Whether the block is a single column that covers the whole assessment."""
        item, *other_items = self.marks
        is_whole = item.name.casefold() == item.assessment.casefold() or headers.is_total(item.name)
        return is_whole and not other_items


def merge_blocks(blocks: list[Block], rule: ResitRule) -> tuple[Marks, set[str]]:
    """Return the effective marks under `rule`, and the students who attended multiple sittings."""
    blocks = sorted(blocks, key=lambda block: block.is_resit)
    row_counts = Counter(student for block in blocks for student in block.students)
    marks: Marks = {}
    repeated_rows: dict[str, list[tuple[Block, Sitting]]] = {}
    for block in blocks:
        row_indexes_by_student = {}
        for index, student in enumerate(block.students):
            if student and row_counts[student] == 1:
                row_indexes_by_student[student] = index
            elif student:
                row = {item: column[index] for item, column in block.marks.items()}
                repeated_rows.setdefault(student, []).append((block, row))
        for item, column in block.marks.items():
            if valid_marks := {
                student: column[key]
                for student, key in row_indexes_by_student.items()
                if column[key] is not OMITTED
            }:
                marks.setdefault(item, {}).update(valid_marks)
    resit_students = set()
    for student, rows in repeated_rows.items():
        effective_marks = {
            key: ABSENT for _, row in rows for key, mark in row.items() if mark is not OMITTED
        }
        sittings, maxima = _group_into_sittings(rows)
        if sittings:
            selected_marks = apply_resit_rule(sittings, rule, maxima)
            effective_marks |= {
                item: mark for item, mark in selected_marks.items() if mark.fraction is not None
            }
        if len(sittings) > 1:
            resit_students.add(student)
        for item, mark in effective_marks.items():
            marks.setdefault(item, {})[student] = mark
    return marks, resit_students


def _group_into_sittings(
    rows: list[tuple[Block, Sitting]],
) -> tuple[list[Sitting], list[dict[Item, float]]]:
    """Return the attended sittings in one student's `rows`, in order, and their maxima."""
    sittings: list[Sitting] = []
    maxima: list[dict[Item, float]] = []
    previous_block = None
    for block, row in rows:
        scored_marks = _select_scored_marks(row)
        if not is_attended(row) or scored_marks in map(_select_scored_marks, sittings):
            continue
        if (
            previous_block
            and previous_block.is_resit == block.is_resit
            and not scored_marks.keys() & _select_scored_marks(sittings[-1]).keys()
            and not (block.is_total or previous_block.is_total)
        ):
            # Disjoint items belong to the same sitting, as when it is split across two sheets.
            sittings[-1] = row | sittings[-1] | scored_marks
            maxima[-1] = maxima[-1] | block.maxima
        else:
            sittings.append(row)
            maxima.append(block.maxima)
        previous_block = block
    return sittings, maxima


def _select_scored_marks(sitting: Sitting) -> Sitting:
    return {item: mark for item, mark in sitting.items() if mark.fraction is not None}
