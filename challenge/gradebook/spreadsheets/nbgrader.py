"""Pivots nbgrader's export, which has a row per student and assignment, into mark columns."""

from collections import Counter
from datetime import UTC

from challenge.common.exceptions import UserError
from challenge.gradebook.spreadsheets import headers
from challenge.gradebook.spreadsheets.columns import Grid, MarkColumn, find_maximum
from challenge.tables import normalize_column_name

REQUIRED_COLUMNS = ("assignment", "score", "maxscore")
USED_COLUMNS = (*REQUIRED_COLUMNS, "timestamp")


def is_nbgrader_header(header: list[str]) -> bool:
    return set(REQUIRED_COLUMNS) <= set(map(normalize_column_name, header))


def pivot_scores(
    grid: Grid, identity_indexes: list[int], file_name: str
) -> tuple[Grid, list[MarkColumn]]:
    """Return `grid` reduced to each student's first row, and one column per assignment."""
    column_keys = list(map(normalize_column_name, grid.header))
    assignment_index = column_keys.index("assignment")
    student_indexes: dict[tuple[object, ...], int] = {}
    first_rows: dict[int, list[str]] = {}
    occurrence_counts: Counter[tuple[str, ...]] = Counter()
    labels: dict[str, str] = {}
    entries: dict[str, dict[int, tuple[int, dict[str, str]]]] = {}
    for row_number, row in zip(grid.row_numbers, grid.rows, strict=True):
        if not (name := headers.normalize_label(row[assignment_index])):
            raise UserError(
                f'{file_name}, row {row_number}, column "assignment": the cell is empty.'
            )
        label = labels.setdefault(name.casefold(), name)
        record = dict(zip(column_keys, row, strict=True))
        student_id = record.get("studentid", "").strip()
        identity = (
            [student_id] if student_id else [row[index].strip() for index in identity_indexes]
        )
        # A repeated score starts a second row for the student, which is read as a resit.
        occurrence_counts[label, *identity] += 1
        student_key = (occurrence_counts[label, *identity], *identity)
        if student_key not in student_indexes:
            student_indexes[student_key] = len(first_rows)
            first_rows[row_number] = row
        entries.setdefault(label, {})[student_indexes[student_key]] = (row_number, record)
    student_grid = Grid(
        grid.header, list(first_rows.values()), list(first_rows), grid.maxima, grid.decimal_mark
    )
    return student_grid, [_build_column(label, entries[label], student_grid) for label in entries]


def _build_column(
    label: str, entries: dict[int, tuple[int, dict[str, str]]], student_grid: Grid
) -> MarkColumn:
    rows = [
        entries.get(index, (row_number, {}))
        for index, row_number in enumerate(student_grid.row_numbers)
    ]
    records = [record for _, record in rows]
    times = [record.get("timestamp", "").strip() for record in records]
    scores = [record.get("score", "") for record in records]
    if any(times):
        # nbgrader writes a missing submission as a score of zero with no timestamp.
        scores = [
            "" if not time and not score.strip("0., ") else score
            for score, time in zip(scores, times, strict=True)
        ]
    maxima = {find_maximum([cell]) for cell in {record.get("maxscore", "") for record in records}}
    maxima.discard(None)
    return MarkColumn(
        header=label,
        label=label,
        source="",
        cells=scores,
        row_numbers=[row_number for row_number, _ in rows],
        decimal_mark=student_grid.decimal_mark,
        declared_maximum=maxima.pop() if len(maxima) == 1 else None,
        times=times if any(times) else None,
        zone=UTC,
        is_resit=headers.is_resit(label),
    )
