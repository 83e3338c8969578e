"""Queries the effective scores: later uploads override earlier ones, and resit rules apply."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from math import isnan, nan
from typing import cast

from challenge.courses.models import Course
from challenge.gradebook.models import Column, Score, Upload
from challenge.gradebook.queries.site_scores import iterate_site_records
from challenge.gradebook.scores_file import Mark
from challenge.gradebook.spreadsheets.blocks import ABSENT
from challenge.gradebook.spreadsheets.sittings import ResitRule, apply_resit_rule, is_attended
from mining.discrepancy.records import Item, Record

ColumnVersions = list[Column]
"""All uploaded versions of one item in one sitting, oldest first."""
SavedSitting = dict[str, ColumnVersions]
"""Column versions keyed by case-folded item name."""
ItemMarks = tuple[Item, dict[int, Mark]]
"""An item and its marks, keyed by enrolment id."""


def get_saved_columns(course: Course) -> dict[str, dict[int, SavedSitting]]:
    """Return the saved columns of `course` by case-folded assessment name and sitting number."""
    sittings_by_assessment: dict[str, dict[int, SavedSitting]] = {}
    columns = Column.objects.filter(upload__course=course, upload__status=Upload.Status.SAVED)
    for column in columns.order_by("id"):
        assessment, sitting_number, name = column.item_key
        sittings = sittings_by_assessment.setdefault(assessment, {})
        sittings.setdefault(sitting_number, {}).setdefault(name, []).append(column)
    return sittings_by_assessment


def get_first_sitting_items(course: Course) -> list[Item]:
    """Return the saved first-sitting items of `course`, in assessment creation order."""
    return [
        _build_item(versions[-1], versions[-1].assessment)
        for sittings in get_saved_columns(course).values()
        for versions in sittings.get(1, {}).values()
    ]


def get_latest_marks(versions: Iterable[Column]) -> dict[int, Mark]:
    scores = Score.objects.filter(column__in=versions).order_by("column_id")
    return {
        enrolment_id: Mark(fraction, nan if earned_at is None else earned_at)
        for enrolment_id, fraction, earned_at in scores.values_list(
            "enrolment_id", "share", "earned"
        )
    }


def iterate_uploaded_marks(course: Course) -> Iterator[ItemMarks]:
    """Yield the latest version of each uploaded item of `course`, with its effective marks."""
    for sittings in get_saved_columns(course).values():
        columns = [versions[-1] for sitting in sittings.values() for versions in sitting.values()]
        columns.sort(key=lambda column: column.pk)
        assessment = columns[-1].assessment
        if len(sittings) == 1:
            (sitting,) = sittings.values()
            yield from _read_sitting(sitting, assessment)
        else:
            resit_rule = next(
                column.resit_rule for column in reversed(columns) if column.sitting > 1
            )
            ordered_sittings = [sittings[sitting_number] for sitting_number in sorted(sittings)]
            yield from _resolve_resits(ordered_sittings, assessment, cast(ResitRule, resit_rule))


def iterate_score_records(course: Course, as_of: datetime) -> Iterator[Record]:
    """Yield the site and uploaded scores in effect at `as_of`, with enrolment ids as students."""
    yield from iterate_site_records(course, as_of)
    for item, marks in iterate_uploaded_marks(course):
        for student, (fraction, earned_at) in marks.items():
            if fraction is not None and (isnan(earned_at) or earned_at <= as_of.timestamp()):
                yield str(student), item, fraction, earned_at, nan


def _build_item(column: Column, assessment: str) -> Item:
    return Item(assessment, column.summative, column.name, tuple(column.topics))


def _read_sitting(sitting: SavedSitting, assessment: str) -> Iterator[ItemMarks]:
    for versions in sitting.values():
        yield _build_item(versions[-1], assessment), get_latest_marks(versions)


def _get_maxima(sitting: SavedSitting, assessment: str) -> dict[Item, float]:
    """Return the maximum of each item in `sitting`, or 1 for all if any maximum is missing."""
    maxima = {
        _build_item(versions[-1], assessment): versions[-1].maximum or 0
        for versions in sitting.values()
    }
    return maxima if all(maxima.values()) else dict.fromkeys(maxima, 1)


def _resolve_resits(
    sittings: list[SavedSitting], assessment: str, rule: ResitRule
) -> Iterable[ItemMarks]:
    saved_marks = [dict(_read_sitting(sitting, assessment)) for sitting in sittings]
    maxima = [_get_maxima(sitting, assessment) for sitting in sittings]
    effective_marks: dict[Item, dict[int, Mark]] = {}
    for student_id in {
        enrolment_id
        for marks in saved_marks
        for column in marks.values()
        for enrolment_id in column
    }:
        rows = [
            {key: column.get(student_id, ABSENT) for key, column in sitting_marks.items()}
            for sitting_marks in saved_marks
        ]
        if attended_indexes := [index for index, row in enumerate(rows) if is_attended(row)]:
            attended_rows, weights = (
                [rows[key] for key in attended_indexes],
                [maxima[key] for key in attended_indexes],
            )
            for item, mark in apply_resit_rule(attended_rows, rule, weights).items():
                effective_marks.setdefault(item, {})[student_id] = mark
    return effective_marks.items()
