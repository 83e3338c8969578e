"""Parses a gradebook's marks according to a mapping, and collects errors by row and column."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from math import nan

from challenge.gradebook.scores_file import Mark, Marks, compute_score_fraction
from challenge.gradebook.spreadsheets import headers
from challenge.gradebook.spreadsheets.blocks import ABSENT, OMITTED, Block, merge_blocks
from challenge.gradebook.spreadsheets.columns import MarkColumn
from challenge.gradebook.spreadsheets.layout import Layout
from challenge.gradebook.spreadsheets.mapping import ColumnChoice, Mapping, group_selected_columns
from challenge.tables import cells
from challenge.tables.times import create_time_parser
from mining.discrepancy.records import Item

StudentResolver = Callable[[str, str], str | None]
"""Maps a raw id and name to an external id, or to None to skip the row. May raise ValueError."""


@dataclass
class ParsedMarks:
    marks: Marks = field(default_factory=dict)
    mapping_errors: list[str] = field(default_factory=list)
    """Messages about missing or inconsistent mapping settings."""
    cell_errors: list[str] = field(default_factory=list)
    """Messages about the invalid cells that are omitted from `marks`."""
    resitters: set[str] = field(default_factory=set)
    maxima: dict[Item, float] = field(default_factory=dict)
    resit_numbers: dict[str, int] = field(default_factory=dict)
    """The sitting number of each assessment whose earlier sittings are in other uploads."""

    def get_sitting(self, item: Item) -> int:
        return self.resit_numbers.get(item.assessment, 1)


def read_marks(
    layouts: list[Layout], mapping: Mapping, identify_student: StudentResolver, zone: tzinfo
) -> ParsedMarks:
    parsed_marks = ParsedMarks(mapping_errors=list(_find_mapping_errors(layouts, mapping)))
    blocks: dict[str, list[Block]] = {}
    canonical_spellings: dict[str, str] = {}
    for layout in layouts:
        if layout.name not in mapping.sheets or mapping.identity not in layout.identities:
            continue
        student_ids = _identify_students(
            layout, mapping.identity, identify_student, parsed_marks.cell_errors
        )
        sheet_blocks: dict[tuple[str, bool], Block] = {}
        for column in layout.columns:
            choice = mapping.columns[column.key]
            if choice.kind == "skip" or not (maximum := choice.get_maximum(column)):
                continue
            assessment = canonical_spellings.setdefault(
                choice.assessment.casefold(), choice.assessment
            )
            name = headers.strip_resit_marker(column.label)
            item = Item(assessment, choice.kind == "summative", name, choice.topics)
            block = sheet_blocks.setdefault(
                (assessment, column.is_resit), Block(student_ids, column.is_resit)
            )
            block.marks[item] = _read_column(
                layout, column, mapping, maximum, zone, parsed_marks.cell_errors
            )
            block.maxima[item] = parsed_marks.maxima[item] = maximum
        for (assessment, _), block in sheet_blocks.items():
            blocks.setdefault(assessment, []).append(block)
    for assessment, assessment_blocks in blocks.items():
        marks, resit_students = merge_blocks(assessment_blocks, mapping.resits)
        parsed_marks.marks |= marks
        parsed_marks.resitters |= resit_students
        is_resit = all(block.is_resit for block in assessment_blocks)
        if (sitting_number := mapping.sitting or (2 if is_resit else 1)) > 1:
            parsed_marks.resit_numbers[assessment] = sitting_number
    return parsed_marks


def _find_mapping_errors(layouts: list[Layout], mapping: Mapping) -> Iterator[str]:
    for layout in layouts:
        if layout.name in mapping.sheets and mapping.identity not in layout.identities:
            yield f'Sheet "{layout.name}" has no column "{mapping.identity}" to find students by.'
    used_columns = [
        (columns[0].label, choice)
        for key, columns in group_selected_columns(layouts, mapping.sheets).items()
        if (choice := mapping.columns[key]).kind != "skip"
    ]
    if not used_columns:
        yield "Mark at least one column as practice or exam."
    required_fields = {
        "topics": "topics",
        "maximum": "a maximum",
        "assessment": "an assessment name",
    }
    for field_name, description in required_fields.items():
        if labels := [label for label, choice in used_columns if not getattr(choice, field_name)]:
            yield f"Give {description} for these columns, or leave them out: {', '.join(labels)}."
    kinds_by_assessment: dict[str, set[str]] = {}
    for _, choice in used_columns:
        kinds_by_assessment.setdefault(choice.assessment.casefold(), set()).add(choice.kind)
    for assessment in (name for name in kinds_by_assessment if len(kinds_by_assessment[name]) > 1):
        yield f'The assessment "{assessment}" has both practice and exam columns. Rename one part.'


def _format_location(layout: Layout, row_number: int, column: str) -> str:
    location = f'{row_number}, column "{column}"'
    return f'Sheet "{layout.name}", row {location}' if layout.name else f"Row {location}"


def _identify_students(
    layout: Layout, identity: str, identify_student: StudentResolver, errors: list[str]
) -> list[str | None]:
    # A duplicate id indicates a resit, but a duplicate name may belong to two students.
    name_counts = Counter(name for name in layout.names if name and not re.search(r"\d", name))
    students = []
    rows = zip(layout.row_numbers, layout.identities[identity], layout.names, strict=True)
    for row_number, raw_id, name in rows:
        try:
            if cells.UNCOMPUTED_FORMULA in raw_id + name:
                raise ValueError(cells.UNCOMPUTED_FORMULA_ERROR)
            if name_counts[raw_id] > 1:
                raise ValueError(
                    f"{cells.quote_cell(raw_id)} is on more than one row. Find students by an id."
                )
            students.append(identify_student(raw_id, name))
        except ValueError as error:
            errors.append(f"{_format_location(layout, row_number, identity)}: {error}")
            students.append(None)
    return students


def _read_column(
    layout: Layout,
    column: MarkColumn,
    mapping: Mapping,
    maximum: float,
    zone: tzinfo,
    errors: list[str],
) -> list[Mark]:
    choice = mapping.columns[column.key]
    marks_by_cell = {
        cell: _convert_to_mark(value, choice, maximum, mapping.cap_at_maximum)
        for cell, value in column.parsed_values.items()
    }
    parse_time = create_time_parser(column.times or (), column.zone or zone)
    marks = []
    for index, cell in enumerate(column.cells):
        mark = marks_by_cell[cell]
        if column.times and isinstance(mark, Mark):
            try:
                time = parse_time(column.times[index])
                mark = Mark(mark.fraction, time.timestamp() if time else nan)
            except ValueError as error:
                mark = f"in its submission time, {error}"
        if isinstance(mark, str):
            location = _format_location(layout, column.row_numbers[index], column.label)
            errors.append(f"{location}: {mark}")
        marks.append(mark if isinstance(mark, Mark) else OMITTED)
    return marks


def _convert_to_mark(
    value: float | str | None, choice: ColumnChoice, maximum: float, cap_at_maximum: bool
) -> Mark | str:
    """Return `value` as a mark out of `maximum`, or an error message if it is invalid."""
    if isinstance(value, str):
        return value
    if value is None or (value == 0 and choice.zero_is_absent):
        return ABSENT
    try:
        return Mark(compute_score_fraction(value, maximum))
    except ValueError as error:
        return Mark(1.0) if cap_at_maximum and value > 0 else str(error)
