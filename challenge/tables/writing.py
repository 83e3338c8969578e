"""Writes CSV that a spreadsheet opens correctly and never evaluates."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain

from challenge.tables.cells import escape_formulas, escape_leading_formula

# Without this mark, Excel reads UTF-8 as the local code page.
BYTE_ORDER_MARK = "\ufeff"
_UNESCAPED_TYPES = {type(None), int, float}
_OTHER_SEPARATOR = re.compile(r"[;\t]")


class _Echo:
    def write(self, line: str) -> str:
        return line


def generate_csv_lines(
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    *,
    byte_order_mark: bool = True,
    code_columns: Collection[str] = (),
) -> Iterator[str]:
    """Yield `header` and `rows` as CSV lines, for a response or a file opened with `newline=""`.

    A cell in `code_columns` is escaped only at its start, so that the program stays valid.
    """
    minimal_writer = csv.writer(_Echo())
    quoting_writer = csv.writer(_Echo(), quoting=csv.QUOTE_STRINGS)
    code_indexes = {index for index, column in enumerate(header) if column in code_columns}
    if byte_order_mark:
        yield BYTE_ORDER_MARK
    for row in chain([header], rows):
        values = [
            value if type(value) in _UNESCAPED_TYPES else _format_cell(value, index in code_indexes)
            for index, value in enumerate(row)
        ]
        line = minimal_writer.writerow(values)
        # The csv module quotes only its own separator, but a spreadsheet also splits at these.
        yield quoting_writer.writerow(values) if _OTHER_SEPARATOR.search(line) else line


def format_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    return "".join(generate_csv_lines(header, rows))


def _format_cell(value: object, is_code: bool) -> object:
    if isinstance(value, str):
        return escape_leading_formula(value) if is_code else escape_formulas(value)
    if isinstance(value, bool):
        return int(value)
    return value.isoformat() if isinstance(value, date) else value
