"""Reads rows of strings from a CSV or TSV file."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from challenge.common.decoding import decode_text
from challenge.common.exceptions import UserError

# Ties are resolved in this order, because earlier separators are rarer inside cells.
SEPARATORS = "\t;,"
SAMPLE_ROWS = 50
MAX_CELL_CHARACTERS = 1_000_000
SIGNATURE_BYTES = 16

csv.field_size_limit(MAX_CELL_CHARACTERS)


def convert_to_utf8(content: bytes, name: str, encoding: str | None) -> tuple[bytes, str | None]:
    """Return `content` as UTF-8, and the legacy encoding that was used, if any.

    The result is bytes because a `str` that contains an emoji uses four bytes per character.
    """
    text, used_encoding = decode_text(content, encoding, name)
    if "\0" in text[:SIGNATURE_BYTES]:
        raise UserError(f"{name} is not a table. Save it as CSV (UTF-8) or as an .xlsx workbook.")
    return text.encode(), used_encoding


def _create_reader(content: bytes, separator: str, skip_initial_space: bool) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=skip_initial_space, strict=True)


def read_sample_rows(content: bytes, separator: str) -> list[list[str]]:
    """Return up to `SAMPLE_ROWS` rows split by `separator`, stopping at the first parse error."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(
            islice(_create_reader(content, separator, skip_initial_space=True), SAMPLE_ROWS)
        )
    return rows


def count_equal_width_rows(first_rows: list[list[str]]) -> int:
    """Return the number of `first_rows` with the modal width, as a score for their separator."""
    width_counts = Counter(len(row) for row in first_rows if len(row) > 1)
    return max(width_counts.values(), default=0)


def is_padded(content: bytes, separator: str, header_index: int) -> bool:
    """Return whether spaces follow `separator` in the header. If not, leading spaces are data."""
    try:
        header = next(islice(_create_reader(content, separator, False), header_index, None))
    except csv.Error, StopIteration:
        return True
    return any(cell.startswith(" ") for cell in header)


def iterate_rows(
    content: bytes, separator: str, file_name: str, skip_initial_space: bool = True
) -> Iterator[list[str]]:
    row_count = 0
    try:
        for row in _create_reader(content, separator, skip_initial_space):
            row_count += 1
            yield row
    except csv.Error as error:
        cause = (
            f"a cell is over {MAX_CELL_CHARACTERS:,} characters long, or a quote is never closed"
            if "field limit" in str(error)
            else 'a quote (") is not closed where its cell ends. Inside a cell, write it twice ("")'
        )
        raise UserError(f"{file_name}, row {row_count + 1}: {cause}.") from None
