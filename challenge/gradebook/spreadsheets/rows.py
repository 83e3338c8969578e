"""Separates a gradebook's student rows from its rows of maxima, dates and statistics."""

import re
from enum import Enum, auto
from math import isclose

from challenge.gradebook.spreadsheets.columns import Grid
from challenge.tables import cells

_MAXIMA_LABEL = re.compile(
    r"points(?: possible)?|out of|max(?:imum)?\.? (?:points|marks?|score)|barème"
)
_BARE_MAXIMUM_LABEL = re.compile(r"max(?:imum)?\.?")
_DATE_LABEL = re.compile(r"(?:due )?date")
_CANVAS_TEST_STUDENT = re.compile(r"student, test|test student")
# These are also personal names, so they mark a summary row only as its sole identity cell.
_NAME_LIKE_LABELS = frozenset({"sum", "mean", "min", "count", "median"})


class RowKind(Enum):
    STUDENT = auto()
    MAXIMA = auto()
    BARE_MAXIMUM = auto()
    """Labelled "Max": maxima above the student rows, a student between them, a statistic below."""
    NAME_LIKE = auto()
    """Labelled with one of `_NAME_LIKE_LABELS`: a student, unless it is below the student rows."""
    UNLABELLED = auto()
    OTHER = auto()


def select_student_rows(
    header: list[str],
    rows: dict[int, list[str]],
    identity_indexes: list[int],
    decimal_mark: str | None,
) -> Grid:
    """Return the student rows among `rows`, which are keyed by row number."""
    kinds_by_row_number = {
        row_number: _classify_row(row, identity_indexes) for row_number, row in rows.items()
    }
    student_row_numbers = [
        row_number for row_number, kind in kinds_by_row_number.items() if kind is RowKind.STUDENT
    ]
    first_student_row_number, last_student_row_number = (
        min(student_row_numbers, default=0),
        max(student_row_numbers, default=0),
    )
    maxima, row_numbers = [""] * len(header), []
    for row_number, kind in kinds_by_row_number.items():
        if kind is RowKind.MAXIMA or (
            kind is RowKind.BARE_MAXIMUM and row_number < first_student_row_number
        ):
            maxima = rows[row_number]
        elif kind is RowKind.UNLABELLED:
            # Retain a row with marks but no student id, so that it is reported as an error.
            student_rows = [
                rows[student_row_number]
                for student_row_number in student_row_numbers
                if row_number > last_student_row_number
            ]
            if not _is_aggregate(rows[row_number], student_rows, decimal_mark):
                row_numbers.append(row_number)
        elif kind is not RowKind.OTHER and row_number <= last_student_row_number:
            row_numbers.append(row_number)
    return Grid(
        header, [rows[row_number] for row_number in row_numbers], row_numbers, maxima, decimal_mark
    )


def _classify_row(row: list[str], identity_indexes: list[int]) -> RowKind:
    text_cells = [cell for cell in row if any(map(str.isalnum, cell))]
    # With several identity columns, a row with one non-empty cell is a note or a heading.
    if not text_cells or (len(text_cells) == 1 and len(identity_indexes) > 2):
        return RowKind.OTHER
    identities = [row[index] for index in identity_indexes if row[index].strip()]
    labels = [
        cell.strip().casefold().rstrip(": ")
        for cell in identities or [cell for cell in row if cell.strip()][:1]
    ]
    if len(labels) > 1:
        is_non_student_row = any(
            _CANVAS_TEST_STUDENT.fullmatch(label)
            or (cells.SUMMARY_LABEL.fullmatch(label) and label not in _NAME_LIKE_LABELS)
            for label in labels
        )
        return RowKind.OTHER if is_non_student_row else RowKind.STUDENT
    (label,) = labels
    if _MAXIMA_LABEL.fullmatch(label):
        return RowKind.MAXIMA
    if _BARE_MAXIMUM_LABEL.fullmatch(label):
        return RowKind.BARE_MAXIMUM
    if identities and label in _NAME_LIKE_LABELS:
        return RowKind.NAME_LIKE
    if any(
        pattern.fullmatch(label)
        for pattern in (cells.SUMMARY_LABEL, _DATE_LABEL, _CANVAS_TEST_STUDENT)
    ):
        return RowKind.OTHER
    if identities:
        return RowKind.STUDENT
    return RowKind.UNLABELLED if any(cell.strip()[:1].isdigit() for cell in row) else RowKind.OTHER


def _is_aggregate(row: list[str], student_rows: list[list[str]], decimal_mark: str | None) -> bool:
    """Return whether each number in `row` is the sum or the mean of its column."""
    if len(student_rows) < 2:
        return False
    for index, cell in enumerate(row):
        if not cell.strip()[:1].isdigit():
            continue
        column = [student_row[index] for student_row in student_rows]
        parse_number = cells.create_number_parser({cell, *column}, decimal_mark)
        try:
            value = parse_number(cell) or 0
            numbers = [number for number in map(parse_number, column) if number is not None]
        except ValueError:
            return False
        # The cell may be rounded to one decimal place.
        tolerance = 0.0005 if cell.rstrip().endswith("%") else 0.05
        aggregates = (sum(numbers), sum(numbers) / max(len(numbers), 1))
        if not any(isclose(value, aggregate, abs_tol=tolerance) for aggregate in aggregates):
            return False
    return True
