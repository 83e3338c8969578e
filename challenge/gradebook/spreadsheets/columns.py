"""Finds the columns of marks in a gradebook, with their maxima and submission times."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property

from challenge.gradebook.spreadsheets import headers
from challenge.tables import Percent, cells, normalize_column_name

# Values from this threshold are ids or Unix times, regardless of the header's language.
MIN_IDENTIFIER_VALUE = 100_000
# Moodle exports points and percentages with two decimal places by default.
ROUNDING_ERROR = 0.005


@dataclass(frozen=True)
class MarkColumn:
    header: str
    label: str
    source: str
    """The assessment name derived from the sheet or file name. Empty if the header contains one."""
    cells: list[str]
    row_numbers: list[int]
    decimal_mark: str | None
    declared_maximum: float | None
    times: list[str] | None = None
    zone: tzinfo | None = None
    """The zone of `times`, if the format defines one."""
    is_resit: bool = False

    @property
    def key(self) -> str:
        return f"{self.source}/{self.label}".casefold()

    @cached_property
    def parsed_values(self) -> dict[str, float | str | None]:
        """Each distinct cell mapped to its number, None for an absence, or an error message."""
        scores = {cell: headers.strip_grading_status(cell) for cell in set(self.cells)}
        parse_number = cells.create_number_parser(scores.values(), self.decimal_mark)
        return {
            cell: _parse_or_describe_error(parse_number, score) for cell, score in scores.items()
        }

    @property
    def numbers(self) -> list[float]:
        return [value for value in self.parsed_values.values() if isinstance(value, float)]


@dataclass(frozen=True)
class Grid:
    """The header and the student rows of one sheet, all of the same width."""

    header: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    maxima: list[str]
    decimal_mark: str | None

    def get_column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]


def find_mark_columns(grid: Grid, identity_indexes: list[int], source: str) -> list[MarkColumn]:
    companion_indexes = {
        (match[1].casefold(), match[2].casefold()): index
        for index, name in enumerate(grid.header)
        if (match := headers.COMPANION.fullmatch(name))
    }
    # Gradescope's export of one assignment has "Total Score" beside a bare "Max Points".
    if ("", "max points") in companion_indexes:
        companion_indexes["total score", "max points"] = companion_indexes["", "max points"]
    excluded_indexes = {*identity_indexes, *companion_indexes.values()}
    columns = []
    for index, name in enumerate(grid.header):
        is_derived = (
            headers.DERIVED.search(name)
            or cells.normalize_cell(grid.maxima[index]) == "(read only)"
        )
        if (
            index in excluded_indexes
            or is_derived
            or normalize_column_name(name) in headers.METADATA_HEADERS
        ):
            continue
        label = headers.extract_label(name) or f"Column {index + 1}"
        maximum_index = companion_indexes.get((name.casefold(), "max points"))
        time_index = companion_indexes.get((name.casefold(), "submission time"))
        maxima = [] if maximum_index is None else grid.get_column(maximum_index)
        column = MarkColumn(
            header=name or label,
            label=label,
            source="" if headers.is_assessment_name(label) else source,
            cells=grid.get_column(index),
            row_numbers=grid.row_numbers,
            decimal_mark=grid.decimal_mark,
            declared_maximum=find_maximum([grid.maxima[index], *maxima])
            or headers.parse_maximum(name),
            times=None if time_index is None else grid.get_column(time_index),
            is_resit=headers.is_resit(label),
        )
        if _has_marks(column):
            columns.append(_apply_percent_scale(column))
    return _number_duplicate_labels(_merge_percentage_columns(columns))


def find_maximum(raw_values: list[str]) -> float | None:
    """Return the first positive number in `raw_values`."""
    parse_number = cells.create_number_parser(set(raw_values))
    values = (_parse_or_describe_error(parse_number, cell) for cell in dict.fromkeys(raw_values))
    return next((value for value in values if isinstance(value, float) and value > 0), None)


def _parse_or_describe_error(
    parse_number: Callable[[str], float | None], cell: str
) -> float | str | None:
    try:
        return parse_number(cell)
    except ValueError as error:
        return str(error)


def _has_marks(column: MarkColumn) -> bool:
    if column.declared_maximum:
        return bool(column.cells)
    if column.numbers:
        return min(column.numbers) < MIN_IDENTIFIER_VALUE
    return any(
        cell[:1].isdigit() or cell == cells.UNCOMPUTED_FORMULA for cell in column.parsed_values
    )


def _apply_percent_scale(column: MarkColumn) -> MarkColumn:
    """Return `column` with its maximum in percent if it contains percentages."""
    if isinstance(column.declared_maximum, Percent):
        point_cells = [cell.strip().removesuffix("%") for cell in column.cells]
        return replace(
            column, cells=point_cells, declared_maximum=round(column.declared_maximum * 100, 10)
        )
    numbers = [number for number in column.numbers if number]
    if (
        not column.declared_maximum
        and numbers
        and all(isinstance(number, Percent) for number in numbers)
    ):
        return replace(column, declared_maximum=100)
    return column


def _merge_percentage_columns(columns: list[MarkColumn]) -> list[MarkColumn]:
    """Return `columns`, merging adjacent pairs that hold one activity as points and percentages."""
    merged_columns: list[MarkColumn] = []
    for column in columns:
        previous_column = merged_columns[-1] if merged_columns else None
        if (
            previous_column is None
            or previous_column.label != column.label
            or headers.is_percentage(previous_column.header) == headers.is_percentage(column.header)
        ):
            merged_columns.append(column)
            continue
        points, percentages = sorted(
            [previous_column, column], key=lambda candidate: headers.is_percentage(candidate.header)
        )
        maximum = points.declared_maximum or _derive_maximum(points, percentages)
        merged_columns[-1] = replace(points, declared_maximum=maximum) if maximum else percentages
    return merged_columns


def _derive_maximum(points: MarkColumn, percentages: MarkColumn) -> float | None:
    """Return the maximum with the fewest decimals that reproduces `percentages` from `points`."""
    fraction_score_pairs = []
    for points_cell, percent_cell in set(zip(points.cells, percentages.cells, strict=True)):
        score, percent = points.parsed_values[points_cell], percentages.parsed_values[percent_cell]
        if isinstance(score, float) and isinstance(percent, float):
            fraction_score_pairs.append(
                (percent if isinstance(percent, Percent) else percent / 100, score)
            )
    max_fraction, max_score = max(fraction_score_pairs, default=(0, 0))
    for decimal_places in range(3) if max_fraction > 0 else ():
        maximum = round(max_score / max_fraction, decimal_places)
        tolerance = ROUNDING_ERROR * (1 + maximum / 100)
        if all(
            abs(score - fraction * maximum) <= tolerance for fraction, score in fraction_score_pairs
        ):
            return maximum
    return None


def _number_duplicate_labels(columns: list[MarkColumn]) -> list[MarkColumn]:
    label_counts: Counter[str] = Counter()
    numbered_columns = []
    for column in columns:
        label_counts[column.label.casefold()] += 1
        occurrence = label_counts[column.label.casefold()]
        numbered_columns.append(
            replace(column, label=f"{column.label} ({occurrence})") if occurrence > 1 else column
        )
    return numbered_columns
