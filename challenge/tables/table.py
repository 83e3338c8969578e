"""Reads a table with known column names from a file, and parses it by column."""

import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from itertools import batched, islice

from challenge.common.exceptions import UserError
from challenge.tables import cells, delimited, times, workbook
from challenge.tables.sheets import MAX_BYTES, Source, get_default_decimal_mark, load_source

MAX_ROWS = 20_000_000
_BATCH_SIZE = 500
_MAX_CACHE_SIZE = 500_000

Aliases = Mapping[str, Sequence[str]]


def normalize_column_name(name: str) -> str:
    """Return `name` case-folded, with only its alphanumeric characters."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@dataclass(frozen=True)
class Table:
    """Columns keyed by their requested names. A missing optional column reads as blank cells."""

    name: str
    header: list[str]
    """All column names in the file, without normalization."""
    columns: dict[str, list[str]]
    row_numbers: Sequence[int]
    decimal_mark: str | None = "."
    encoding: str | None = None
    """The legacy encoding that was used, or None for Unicode text and for a workbook."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def has_column(self, column: str) -> bool:
        return column in self.columns

    def get_raw_cells(self, column: str) -> list[str]:
        """Return the cells of `column` unmodified, as source code requires."""
        return self.columns[column] if self.has_column(column) else [""] * len(self)

    def parse_strings(self, column: str, *, required: bool = False) -> list[str]:
        def parse_string(cell: str) -> str:
            if "\0" in cell:
                raise ValueError("the cell holds a NUL character. Type it again.")
            if not (value := cells.clean_text(cell)) and required:
                raise ValueError("the cell is empty.")
            return value

        return self.convert_column(column, parse_string)

    def parse_numbers(self, column: str) -> list[float | None]:
        """Parse `column` as numbers. A blank or "absent" is None, and 85% is `Percent(0.85)`."""
        return self.convert_column(
            column, cells.create_number_parser(set(self.get_raw_cells(column)), self.decimal_mark)
        )

    def parse_booleans(self, column: str) -> list[bool | None]:
        return self.convert_column(column, cells.parse_boolean)

    def parse_times(self, column: str, zone: tzinfo = UTC) -> list[datetime | None]:
        """Parse `column` as aware datetimes, using `zone` for values without an offset."""
        return self.convert_column(
            column, times.create_time_parser(self.get_raw_cells(column), zone)
        )

    def convert_column[Value](self, column: str, parse_cell: Callable[[str], Value]) -> list[Value]:
        """Apply `parse_cell` to `column`, with caching. Convert ValueError to `UserError`."""
        raw_cells, values = self.get_raw_cells(column), list[Value]()
        parse_cached_cell = lru_cache(_MAX_CACHE_SIZE)(parse_cell)
        try:
            values.extend(map(parse_cached_cell, raw_cells))
        except ValueError as error:
            raise self.build_cell_error(len(values), column, str(error)) from None
        return values

    def build_cell_error(self, index: int, column: str, message: str) -> UserError:
        location = f'{self.name}, row {self.row_numbers[index]}, column "{column}"'
        return UserError(f"{location}: {message}", column, row_index=index)


@dataclass(frozen=True)
class _Header:
    index: int
    cells: list[str]
    column_indexes: dict[str, list[int]]


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    aliases: Aliases | None = None,
    name: str | None = None,
    max_bytes: int = MAX_BYTES,
    encoding: str | None = None,
) -> Table:
    """Return the `required` and `optional` columns of `source`, a CSV, TSV or .xlsx file.

    In a workbook, exactly one visible sheet must have them. `encoding` applies only to a text file
    that is not Unicode.
    """
    content, name = load_source(source, name, max_bytes)
    keys_by_column = {
        column: [
            normalize_column_name(candidate) or candidate
            for candidate in (column, *(aliases or {}).get(column, ()))
        ]
        for column in (*required, *optional)
    }

    def score_header(header: _Header) -> tuple[int, int]:
        return sum(column in header.column_indexes for column in required), len(
            header.column_indexes
        )

    def find_header(rows: list[list[str]]) -> _Header:
        first_rows = enumerate(rows[: delimited.SAMPLE_ROWS])
        candidates = (
            _match_header(index, row, keys_by_column) for index, row in first_rows if any(row)
        )
        return max(candidates, key=score_header, default=_Header(0, [], {}))

    if workbook.is_workbook(content):
        sheets = workbook.read_worksheets(content, name) or {"": []}
        headers = {title: find_header(rows) for title, rows in sheets.items()}
        title = max(headers, key=lambda candidate: score_header(headers[candidate]))
        header = headers[title]
        _validate_header(header, required, name)
        if (
            len(
                tied_titles := [
                    candidate
                    for candidate in headers
                    if score_header(headers[candidate]) == score_header(header)
                ]
            )
            > 1
        ):
            raise UserError(
                f"{name} has this table on several sheets ({', '.join(tied_titles)}). "
                "Put all the rows on one sheet, or save the one that you mean as CSV."
            )
        table = _build_table(name, header, iter(sheets[title]), ".")
        table = _drop_summary_rows(table, required)
        _reject_uncomputed_formulas(table)
        return table

    content, used_encoding = delimited.convert_to_utf8(content, name, encoding)
    sample_rows_by_separator = {
        candidate: delimited.read_sample_rows(content, candidate)
        for candidate in delimited.SEPARATORS
    }
    headers = {candidate: find_header(rows) for candidate, rows in sample_rows_by_separator.items()}
    separator = max(
        headers,
        key=lambda candidate: (
            score_header(headers[candidate]),
            delimited.count_equal_width_rows(sample_rows_by_separator[candidate]),
        ),
    )
    header = headers[separator]
    _validate_header(header, required, name)
    is_padded = delimited.is_padded(content, separator, header.index)
    rows = delimited.iterate_rows(content, separator, name, is_padded)
    table = _build_table(name, header, rows, get_default_decimal_mark(separator))
    return replace(_drop_summary_rows(table, required), encoding=used_encoding)


def _drop_summary_rows(table: Table, required_columns: Sequence[str]) -> Table:
    """Return `table` without trailing summary rows that have a blank in `required_columns`."""
    row_count = len(table)
    while row_count:
        row = {column: values[row_count - 1].strip() for column, values in table.columns.items()}
        labels = [
            cell
            for cell in row.values()
            if any(map(str.isalpha, cell)) and cell != cells.UNCOMPUTED_FORMULA
        ]
        is_labelled = len(labels) == 1 and cells.SUMMARY_LABEL.fullmatch(labels[0])
        if not is_labelled or all(row[column] for column in required_columns):
            break
        row_count -= 1
    if row_count == len(table):
        return table
    columns = {column: values[:row_count] for column, values in table.columns.items()}
    return replace(table, columns=columns, row_numbers=table.row_numbers[:row_count])


def _reject_uncomputed_formulas(table: Table) -> None:
    for column, values in table.columns.items():
        if cells.UNCOMPUTED_FORMULA in values:
            index = values.index(cells.UNCOMPUTED_FORMULA)
            raise table.build_cell_error(index, column, cells.UNCOMPUTED_FORMULA_ERROR)


def _match_header(index: int, row: list[str], keys_by_column: Aliases) -> _Header:
    indexes_by_key: dict[str, list[int]] = {}
    for cell_index, cell in enumerate(row):
        indexes_by_key.setdefault(normalize_column_name(cell) or cell.strip(), []).append(
            cell_index
        )
    column_indexes = {}
    for column, keys in keys_by_column.items():
        if indexes := next((indexes_by_key[key] for key in keys if key in indexes_by_key), None):
            column_indexes[column] = indexes
    return _Header(index, [cell.strip() for cell in row], column_indexes)


def _validate_header(header: _Header, required_columns: Sequence[str], name: str) -> None:
    missing_columns = [column for column in required_columns if column not in header.column_indexes]
    if missing_columns or not header.column_indexes:
        actual_names = (
            ", ".join(cells.quote_cell(cell) for cell in header.cells[:20] if cell) or "nothing"
        )
        expected_names = (
            " or ".join(f'"{column}"' for column in missing_columns) or "that can be used"
        )
        raise UserError(
            f"{name} has no column {expected_names}. Row {header.index + 1} has {actual_names}."
        )
    for column, indexes in header.column_indexes.items():
        if len(indexes) > 1:
            raise UserError(f'{name} has more than one column "{column}". Rename or remove one.')


def _build_table(
    name: str, header: _Header, rows: Iterator[list[str]], decimal_mark: str | None
) -> Table:
    columns: dict[str, list[str]] = {column: [] for column in header.column_indexes}
    row_numbers = array("L")
    # Logs repeat a few ids millions of times, so intern the cell strings.
    interned_cells: dict[str, str] = {}
    body = _iterate_body_rows(name, header, rows, row_numbers)
    for batch in batched(body, _BATCH_SIZE):
        for column, (index,) in header.column_indexes.items():
            values = [row[index] for row in batch]
            columns[column].extend(map(interned_cells.setdefault, values, values, strict=True))
        if len(interned_cells) > _MAX_CACHE_SIZE:
            interned_cells.clear()  # Bound the memory used by unique values, such as times.
    return Table(name, header.cells, columns, row_numbers, decimal_mark)


def _iterate_body_rows(
    name: str, header: _Header, rows: Iterable[list[str]], row_numbers: array[int]
) -> Iterator[list[str]]:
    """Yield the non-blank rows below `header`, padded to its width, and append to `row_numbers`."""
    column_count = len(header.cells)
    for row_number, row in enumerate(islice(rows, header.index + 1, None), header.index + 2):
        if row_number > MAX_ROWS:
            raise UserError(f"{name} has over {MAX_ROWS:,} rows. Split it into parts.")
        if not (row and row[0].strip()) and not "".join(row).strip():
            continue
        if len(row) != column_count:
            if "".join(row[column_count:]).strip():
                raise UserError(
                    f"{name}, row {row_number}: there are {len(row)} cells under "
                    f"{column_count} column names. Put quotes around any cell that holds "
                    "the separator."
                )
            row += [""] * (column_count - len(row))
        row_numbers.append(row_number)
        yield row
