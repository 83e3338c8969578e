"""Reads a file as sheets of strings, for callers that do not know the column names in advance."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from challenge.common.exceptions import UserError
from challenge.tables import delimited, workbook

MAX_BYTES = 1_000_000_000
HEADER_SEARCH_ROWS = delimited.SAMPLE_ROWS

Source = Path | str | bytes


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    """Every row that is not blank. Rows may differ in length."""
    row_numbers: list[int]
    """The one-based spreadsheet row number of each entry in `rows`."""
    decimal_mark: str | None
    """The default decimal mark for an ambiguous number such as 1.234, or None if unknown."""
    encoding: str | None = None
    """The legacy encoding that was used, or None for Unicode text and for a workbook."""


def load_source(source: Source, name: str | None, max_bytes: int) -> tuple[bytes, str]:
    """Return the bytes of `source` and its name for error messages."""
    if isinstance(source, bytes):
        content, name = source, name or "The file"
    else:
        path = Path(source)
        name = name or path.name
        try:
            with path.open("rb") as file:
                if path.stat().st_size > max_bytes:
                    raise _build_size_error(name, max_bytes)
                content = file.read(max_bytes + 1)
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > max_bytes:
        raise _build_size_error(name, max_bytes)
    if not content or content.isspace():
        raise UserError(f"{name} is empty.")
    return content, name


def _build_size_error(name: str, max_bytes: int) -> UserError:
    return UserError(f"{name} is over the limit of {max_bytes / 1e6:,g} MB. Split it into parts.")


def get_default_decimal_mark(separator: str) -> str | None:
    # Spreadsheets use semicolons as separators in locales with a decimal comma.
    return None if separator == ";" else "."


def read_sheets(
    source: Source,
    *,
    name: str | None = None,
    max_bytes: int = MAX_BYTES,
    encoding: str | None = None,
) -> list[Sheet]:
    """Return the visible, non-empty sheets of `source`. A CSV or TSV file has one unnamed sheet."""
    content, name = load_source(source, name, max_bytes)
    if workbook.is_workbook(content):
        sheets = [
            _build_sheet(title, rows, ".")
            for title, rows in workbook.read_worksheets(content, name).items()
        ]
    else:
        content, used_encoding = delimited.convert_to_utf8(content, name, encoding)
        separator = max(
            delimited.SEPARATORS,
            key=lambda candidate: delimited.count_equal_width_rows(
                delimited.read_sample_rows(content, candidate)
            ),
        )
        rows = delimited.iterate_rows(content, separator, name)
        sheets = [_build_sheet("", rows, get_default_decimal_mark(separator), used_encoding)]
    if not (nonempty_sheets := [sheet for sheet in sheets if sheet.rows]):
        raise UserError(f"{name} is empty.")
    return nonempty_sheets


def _build_sheet(
    name: str, rows: Iterable[list[str]], decimal_mark: str | None, encoding: str | None = None
) -> Sheet:
    nonblank_rows = {
        row_number: row for row_number, row in enumerate(rows, 1) if "".join(row).strip()
    }
    return Sheet(name, list(nonblank_rows.values()), list(nonblank_rows), decimal_mark, encoding)
