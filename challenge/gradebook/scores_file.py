"""Parses and validates row-per-score data from a file or the API, and groups it by item."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, tzinfo
from math import nan
from typing import NamedTuple

from challenge.common.exceptions import UserError
from challenge.courses.content.topics import slugify_topic
from challenge.tables import Percent, Table, cells, normalize_column_name, read_sheets, read_table
from challenge.tables.sheets import HEADER_SEARCH_ROWS, Source
from challenge.tables.spellings import canonicalize_spellings, get_canonical_spellings
from mining.discrepancy.records import Item, Record

REQUIRED_COLUMNS = ("student", "assessment", "kind", "topics", "score", "max")
OPTIONAL_COLUMNS = ("item", "time")
COLUMN_ALIASES = {
    "student": ["student id"],
    "topics": ["topic"],
    "max": ["maximum"],
    "time": ["date"],
}
IS_SUMMATIVE = {"formative": False, "practice": False, "summative": True, "exam": True}


class Mark(NamedTuple):
    fraction: float | None
    """From 0 to 1, or None for an absence."""
    earned_at: float = nan
    """Unix time in seconds, or NaN if unknown."""


Marks = dict[Item, dict[str, Mark]]
"""Marks keyed by item, then by student id."""


def iterate_records(marks: Marks) -> Iterator[Record]:
    for item, marks_by_student in marks.items():
        for student, (fraction, earned_at) in marks_by_student.items():
            if fraction is not None:
                yield student, item, fraction, earned_at, nan


def compute_score_fraction(score: float, maximum: float) -> float:
    """Return `score` as a fraction of `maximum`. Raise ValueError if it is outside 0 to 1."""
    # A percentage is already a fraction of the maximum, unless the maximum is a percentage too.
    is_fraction = isinstance(score, Percent) and not isinstance(maximum, Percent)
    fraction = float(score) if is_fraction else score / maximum
    if fraction < 0:
        raise ValueError("the score is below zero.")
    if fraction > 1:
        limit_text = "100%" if is_fraction else f"the maximum of {_format_score(maximum)}"
        raise ValueError(f"{_format_score(score)} is over {limit_text}.")
    return fraction


def _format_score(score: float) -> str:
    return f"{score:.1%}" if isinstance(score, Percent) else f"{score:g}"


def has_row_per_score(source: Source, name: str) -> bool:
    """Return whether `source` has "assessment" and "score" columns, even if others are missing."""
    header_candidates = (
        row for sheet in read_sheets(source, name=name) for row in sheet.rows[:HEADER_SEARCH_ROWS]
    )
    return any(
        {"assessment", "score"} <= set(map(normalize_column_name, row)) for row in header_candidates
    )


def read_scores_table(
    source: Source, *, name: str | None = None, encoding: str | None = None
) -> Table:
    return read_table(
        source,
        REQUIRED_COLUMNS,
        OPTIONAL_COLUMNS,
        aliases=COLUMN_ALIASES,
        name=name,
        encoding=encoding,
    )


def read_scores(source: Source, *, encoding: str | None = None) -> Marks:
    return parse_marks(read_scores_table(source, encoding=encoding), UTC)


def parse_score_rows(rows: Iterable[Mapping[str, object]], zone: tzinfo = UTC) -> Marks:
    """Parse `rows`, keyed by scores-file column names. The "topics" value may be a list."""

    def format_cell(value: object) -> str:
        if isinstance(value, list | tuple):
            return "|".join(value)
        return "" if value is None else str(value)

    rows = list(rows)
    columns = {
        column: [format_cell(row.get(column)) for row in rows]
        for column in REQUIRED_COLUMNS + OPTIONAL_COLUMNS
    }
    return parse_marks(Table("The list", list(columns), columns, range(1, len(rows) + 1)), zone)


def parse_marks(table: Table, zone: tzinfo) -> Marks:
    if not len(table):
        raise UserError(f"{table.name} has no scores in it.")
    student_ids = _parse_student_ids(table)
    items = _parse_items(table, student_ids)
    values = zip(
        table.parse_numbers("score"),
        table.parse_numbers("max"),
        table.parse_times("time", zone),
        strict=True,
    )
    marks: Marks = {}
    interned_marks: dict[Mark, Mark] = {}
    for index, (score, maximum, time) in enumerate(values):
        if score is not None and (maximum is None or maximum <= 0):
            raise table.build_cell_error(index, "max", "a score needs a maximum above zero.")
        try:
            fraction = (
                None if score is None or maximum is None else compute_score_fraction(score, maximum)
            )
        except ValueError as error:
            raise table.build_cell_error(index, "score", str(error)) from None
        mark = Mark(fraction, time.timestamp() if time else nan)
        student_id, item = student_ids[index], items[index]
        existing_mark = marks.setdefault(item, {}).setdefault(
            student_id, interned_marks.setdefault(mark, mark)
        )
        if existing_mark.fraction is None:
            marks[item][student_id] = mark
        elif fraction is not None and existing_mark != mark:
            first_index = list(zip(student_ids, items, strict=True)).index((student_id, item))
            raise table.build_cell_error(
                index,
                "score",
                f"row {table.row_numbers[first_index]} has another score for this student and "
                "item. Remove one, or give a resit its own assessment name.",
            )
    return marks


def _parse_student_ids(table: Table) -> list[str]:
    """Return the student ids in `table`, merging case variants that share no item."""
    raw_ids = table.parse_strings("student", required=True)
    canonical_ids = get_canonical_spellings(Counter(raw_ids), _normalize_name)
    ambiguous_ids = {
        canonical_id
        for student_id, canonical_id in canonical_ids.items()
        if student_id != canonical_id
    }
    if not ambiguous_ids:
        return raw_ids
    first_raw_ids: dict[tuple[str, ...], str] = {}
    distinct_ids = set()
    for student_id, *item in zip(
        raw_ids, *map(table.parse_strings, ("assessment", "item", "topics")), strict=True
    ):
        canonical_id = canonical_ids[student_id]
        if (
            canonical_id in ambiguous_ids
            and first_raw_ids.setdefault((canonical_id, *item), student_id) != student_id
        ):
            distinct_ids.add(canonical_id)
    return [
        raw_id if canonical_ids[raw_id] in distinct_ids else canonical_ids[raw_id]
        for raw_id in raw_ids
    ]


def _parse_items(table: Table, student_ids: list[str]) -> list[Item]:
    assessments = canonicalize_spellings(
        table.parse_strings("assessment", required=True), _normalize_name
    )
    item_names = canonicalize_spellings(table.parse_strings("item"), _normalize_name)
    summative_flags, topics = table.convert_column("kind", _is_summative), _parse_topics(table)
    interned_items: dict[tuple[str, bool, str, tuple[str, ...]], Item] = {}
    kinds_by_assessment: dict[str, bool] = {}
    occurrences: dict[tuple[str, tuple[str, ...]], Counter[str]] = {}
    items = []
    rows = zip(student_ids, assessments, summative_flags, item_names, topics, strict=True)
    for index, (student_id, assessment, is_summative, name, item_topics) in enumerate(rows):
        if kinds_by_assessment.setdefault(assessment, is_summative) != is_summative:
            message = f"{cells.quote_cell(assessment)} is of the other kind in an earlier row."
            raise table.build_cell_error(index, "kind", message)
        if not name:
            # Without an item name, number the student's rows that have the same assessment and
            # topics.
            if (assessment, item_topics) not in occurrences:
                occurrences[assessment, item_topics] = Counter()
            counts = occurrences[assessment, item_topics]
            counts[student_id] += 1
            name = f"{'|'.join(item_topics)} {counts[student_id]}"
        key = (assessment, is_summative, name, item_topics)
        items.append(interned_items.get(key) or interned_items.setdefault(key, Item(*key)))
    return items


def _parse_topics(table: Table) -> list[tuple[str, ...]]:
    def split_topics(cell: str) -> tuple[str, ...]:
        if names := tuple(filter(None, map(cells.clean_text, cell.replace("\0", "").split("|")))):
            return names
        raise ValueError("name at least one topic. Join several with |.")

    raw_topics = table.convert_column("topics", split_topics)
    topic_counts: Counter[str] = Counter()
    for topics, row_count in Counter(raw_topics).items():
        topic_counts.update(dict.fromkeys(topics, row_count))
    canonical_names = get_canonical_spellings(topic_counts, slugify_topic)
    normalized_topics = {
        topics: tuple(sorted({canonical_names[topic] for topic in topics}))
        for topics in set(raw_topics)
    }
    return list(map(normalized_topics.__getitem__, raw_topics))


def _is_summative(cell: str) -> bool:
    if (normalized_kind := cells.normalize_cell(cell)) not in IS_SUMMATIVE:
        raise ValueError(f'{cells.quote_cell(cell)} is neither "formative" nor "summative".')
    return IS_SUMMATIVE[normalized_kind]


def _normalize_name(name: str) -> str:
    return " ".join(cells.normalize_cell(name).split())
