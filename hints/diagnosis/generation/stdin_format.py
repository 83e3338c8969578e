"""Infers the line layout that a question's standard inputs share, and converts them to trees.

A layout is a sequence of single lines and blocks. A block's line count is an earlier number, such
as `n - 1`, or else whatever remains before a common last line.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

Row = list[str]
Segment = tuple[bool, list[list[Row]]]
"""Whether it is a block, and its rows in each input."""

MAX_RECORD_WIDTH = 6
MAX_SEGMENTS = 12
MAX_LAYOUT_ATTEMPTS = 300
COUNT_FORMULAS = ((1, 0), (1, -1), (2, 0), (1, 1))
"""The factor and offset that turn a number into a line count."""
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")


def parse_inputs(texts: Sequence[str]) -> list[Any]:
    inputs = [[line.split(" ") if line else [] for line in text.splitlines()] for text in texts]
    attempts = iter(range(MAX_LAYOUT_ATTEMPTS))
    segments = _match_segments(inputs, [], attempts, allows_remainder=False)
    if segments is None:
        segments = _match_segments(inputs, [], iter(range(MAX_LAYOUT_ATTEMPTS)), True)
    fields = [_convert_segment(*segment) for segment in segments or [(True, inputs)]]
    return list(zip(*fields, strict=True))


def render_input(tree: tuple[Any, ...]) -> str:
    rows = [row for segment in tree for row in _iter_rows(segment)]
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def _iter_rows(segment: Any) -> Iterator[Any]:
    """Yield the rows of `segment`: a record of one row, or a block of rows or of row pairs."""
    for row in segment:
        if isinstance(row, tuple) and isinstance(row[0], list | tuple):
            yield from row
        else:
            yield row


def _match_segments(
    inputs: list[list[Row]],
    candidate_counts: list[list[int]],
    attempt_iterator: Iterator[int],
    allows_remainder: bool,
    depth: int = 0,
) -> list[Segment] | None:
    """Return the segments that match the unread rows in `inputs`, or None if no layout matches.

    `candidate_counts` holds each earlier number's value in every input.
    """
    if not any(inputs):
        return []
    if next(attempt_iterator, None) is None or depth > MAX_SEGMENTS:
        return None
    for lengths, is_block in _iter_segment_lengths(inputs, candidate_counts):
        segment_rows = [rows[:length] for rows, length in zip(inputs, lengths, strict=True)]
        remaining_rows = [rows[length:] for rows, length in zip(inputs, lengths, strict=True)]
        new_counts = (
            candidate_counts if is_block else candidate_counts + _extract_counts(segment_rows)
        )
        if (
            allows_remainder
            and not is_block
            and depth
            and not _is_header(segment_rows, remaining_rows)
        ):
            break
        remaining_segments = _match_segments(
            remaining_rows, new_counts, attempt_iterator, allows_remainder, depth + 1
        )
        if remaining_segments is not None:
            return [(is_block, segment_rows), *remaining_segments]
    if not allows_remainder:
        return None
    if all(inputs) and len({tuple(rows[-1]) for rows in inputs}) == 1:
        return [(True, [rows[:-1] for rows in inputs]), (False, [rows[-1:] for rows in inputs])]
    return [(True, inputs)]


def _is_header(segment_rows: list[list[Row]], remaining_rows: list[list[Row]]) -> bool:
    """Return whether `segment_rows` and `remaining_rows` have no row width in common."""
    widths = {len(row) for rows in segment_rows for row in rows}
    return widths.isdisjoint(len(row) for rows in remaining_rows for row in rows)


def _iter_segment_lengths(
    inputs: list[list[Row]], counts: list[list[int]]
) -> Iterator[tuple[list[int], bool]]:
    for factor, offset in COUNT_FORMULAS:
        for values in counts:
            lengths = [factor * value + offset for value in values]
            pairs = zip(inputs, lengths, strict=True)
            if max(lengths) > 1 and all(0 <= length <= len(rows) for rows, length in pairs):
                yield lengths, True
    sentinels = {tuple(rows[-1]) for rows in inputs if rows}
    is_sentinel = len(sentinels) == 1 and len({len(rows) for rows in inputs}) > 1
    if all(len(rows) > is_sentinel for rows in inputs):
        yield [1] * len(inputs), False


def _extract_counts(segment_rows: list[list[Row]]) -> list[list[int]]:
    rows = [rows[0] for rows in segment_rows]
    if len(set(map(len, rows))) > 1:
        return []
    columns = list(zip(*rows, strict=True))[:MAX_RECORD_WIDTH]
    return [list(map(int, column)) for column in columns if all(map(INTEGER.fullmatch, column))]


def _convert_segment(is_block: bool, rows_by_input: list[list[Row]]) -> list[Any]:
    rows = [row for input_rows in rows_by_input for row in input_rows]
    converted_rows: Iterator[Any] = iter(_convert_rows(rows))
    lengths = [len(input_rows) for input_rows in rows_by_input]
    if is_block and _has_row_pairs(rows, lengths):
        columns = (_convert_rows(list(column)) for column in zip(*batched(rows, 2), strict=True))
        converted_rows, lengths = zip(*columns, strict=True), [length // 2 for length in lengths]
    container = list if is_block else tuple
    return [container([next(converted_rows) for _ in range(length)]) for length in lengths]


def _has_row_pairs(rows: list[Row], lengths: list[int]) -> bool:
    """Return whether `rows` alternate between one token and several, and all `lengths` are even."""
    is_even = all(length % 2 == 0 for length in lengths)
    return is_even and set(map(len, rows[::2])) == {1} != set(map(len, rows[1::2]))


def _convert_rows(rows: list[Row]) -> list[Any]:
    widths = set(map(len, rows))
    if len(widths) == 1 and 0 < max(widths) <= MAX_RECORD_WIDTH:
        columns = [_convert_tokens(column) for column in zip(*rows, strict=True)]
        return list(zip(*columns, strict=True))
    tokens = iter(_convert_tokens([token for row in rows for token in row]))
    return [[next(tokens) for _ in row] for row in rows]


def _convert_tokens(tokens: Sequence[str]) -> list[Any]:
    """Return `tokens` as integers, unless they include a non-integer or are bit strings."""
    digits = "".join(tokens)
    is_bit_string = set(digits) <= {"0", "1"} and len(digits) > 3 * len(tokens)
    if is_bit_string or not all(map(INTEGER.fullmatch, tokens)):
        return list(tokens)
    return list(map(int, tokens))
