"""Finds the students, the columns of marks and the maxima on each sheet of a gradebook."""

from dataclasses import dataclass, replace

from challenge.common.exceptions import UserError
from challenge.gradebook.spreadsheets import headers, nbgrader
from challenge.gradebook.spreadsheets.columns import MarkColumn, find_mark_columns
from challenge.gradebook.spreadsheets.rows import select_student_rows
from challenge.tables import Sheet, cells, normalize_column_name, read_sheets
from challenge.tables.sheets import HEADER_SEARCH_ROWS

MAX_BYTES = 50_000_000
MAX_COLUMNS = 500
FULL_NAME_COLUMN = "First and last name"


@dataclass(frozen=True)
class Layout:
    """The structure of one sheet. Each list of cells is parallel to `row_numbers`."""

    name: str
    row_numbers: list[int]
    identities: dict[str, list[str]]
    """The columns that can identify a student, most reliable first."""
    names: list[str]
    columns: list[MarkColumn]
    other_rows: list[int]
    """The numbers of the non-student rows below the header, such as maxima and averages."""
    other_columns: list[str]
    encoding: str | None
    """The legacy encoding that was used, or None for Unicode text and for a workbook."""


def read_layouts(content: bytes, file_name: str, encoding: str | None = None) -> list[Layout]:
    sheets = read_sheets(content, name=file_name, max_bytes=MAX_BYTES, encoding=encoding)
    layouts = [layout for sheet in sheets if (layout := _read_layout(sheet, file_name)).columns]
    if not layouts:
        raise UserError(
            f"No marks were found in {file_name}. It needs a row of column names, then a row for "
            "each student with their id or name and their marks as numbers."
        )
    if len({column.key for layout in layouts for column in layout.columns}) > MAX_COLUMNS:
        raise UserError(f"{file_name} has over {MAX_COLUMNS} columns of marks. Upload it in parts.")
    has_resit_columns = any(column.is_resit for layout in layouts for column in layout.columns)
    if headers.is_resit(file_name) and not has_resit_columns:
        return [replace(layout, columns=_flag_as_resit(layout.columns)) for layout in layouts]
    return layouts


def _count_nonblank_cells(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _find_header_index(rows: list[list[str]]) -> int:
    first_rows = rows[:HEADER_SEARCH_ROWS]
    max_cell_count = max(map(_count_nonblank_cells, first_rows))
    candidate_indexes = [
        index
        for index, row in enumerate(first_rows)
        if _count_nonblank_cells(row) > max_cell_count / 2
    ]
    return next(
        (index for index in candidate_indexes if any(map(headers.is_identity, first_rows[index]))),
        candidate_indexes[0],
    )


def _read_layout(sheet: Sheet, file_name: str) -> Layout:
    header_index = _find_header_index(sheet.rows)
    header = [headers.normalize_label(cell) for cell in sheet.rows[header_index]]
    if len(header) > MAX_COLUMNS * 5:
        raise UserError(f"{file_name} has over {MAX_COLUMNS * 5:,} columns. Upload it in parts.")
    if cells.UNCOMPUTED_FORMULA in header:
        row_number = sheet.row_numbers[header_index]
        raise UserError(f"{file_name}, row {row_number}: {cells.UNCOMPUTED_FORMULA_ERROR}")
    identity_indexes = [index for index, name in enumerate(header) if headers.is_identity(name)]
    if not identity_indexes:
        first_rows = sheet.rows[header_index:][:2]
        first_index = min(
            index for row in first_rows for index, cell in enumerate(row) if cell.strip()
        )
        identity_indexes = [min(first_index, len(header) - 1)]
    body_rows = _read_body(sheet, header_index, file_name)
    grid = select_student_rows(header, body_rows, identity_indexes, sheet.decimal_mark)
    other_row_numbers = sorted(body_rows.keys() - set(grid.row_numbers))
    if nbgrader.is_nbgrader_header(header):
        grid, columns = nbgrader.pivot_scores(grid, identity_indexes, file_name)
        used_headers = {
            name for name in header if normalize_column_name(name) in nbgrader.USED_COLUMNS
        }
    else:
        columns = find_mark_columns(
            grid, identity_indexes, headers.derive_source_name(sheet.name, file_name)
        )
        used_headers = {column.header for column in columns}
    if headers.is_resit(sheet.name) and not any(column.is_resit for column in columns):
        columns = _flag_as_resit(columns)
    identity_columns = {
        header[index] or "First column": _clean_identities(grid.get_column(index))
        for index in identity_indexes
    }
    identities, names = _rank_identity_columns(identity_columns)
    used_headers |= {"", *identity_columns, *filter(headers.COMPANION.fullmatch, header)}
    other_column_names = [name for name in header if name not in used_headers]
    return Layout(
        sheet.name,
        grid.row_numbers,
        identities,
        names,
        columns,
        other_row_numbers,
        other_column_names,
        sheet.encoding,
    )


def _read_body(sheet: Sheet, header_index: int, file_name: str) -> dict[int, list[str]]:
    """Return the rows of `sheet` after `header_index` by row number, padded to equal width."""
    column_count = len(sheet.rows[header_index])
    body = {}
    for row_number, row in list(zip(sheet.row_numbers, sheet.rows, strict=True))[
        header_index + 1 :
    ]:
        if "".join(row[column_count:]).strip():
            raise UserError(
                f"{file_name}, row {row_number}: there are {len(row)} cells under "
                f"{column_count} column names. Put quotes around any cell that holds "
                "the separator."
            )
        body[row_number] = row[:column_count] + [""] * (column_count - len(row))
    return body


def _flag_as_resit(columns: list[MarkColumn]) -> list[MarkColumn]:
    if len(columns) == 1 and headers.is_total(columns[0].label):
        # Use a distinct label, and thus key, because the first sitting's total is usually skipped.
        columns = [replace(columns[0], label=f"{columns[0].label} (resit)")]
    return [replace(column, is_resit=True) for column in columns]


def _clean_identities(raw_values: list[str]) -> list[str]:
    values = list(map(cells.clean_text, raw_values))
    # Brightspace writes "#" before every id, so that spreadsheets keep it as text.
    if cells.UNCOMPUTED_FORMULA not in values and all(
        value.startswith("#") for value in values if value
    ):
        return [value.removeprefix("#") for value in values]
    return values


def _rank_identity_columns(columns: dict[str, list[str]]) -> tuple[dict[str, list[str]], list[str]]:
    def select_columns(keys: tuple[str, ...]) -> dict[str, list[str]]:
        return {
            name: columns[name]
            for key in keys
            for name in columns
            if normalize_column_name(name) == key
        }

    full_name_columns = select_columns(headers.FULL_NAME_HEADERS)
    name_part_columns = [
        *select_columns(headers.FIRST_NAME_HEADERS).values(),
        *select_columns(headers.LAST_NAME_HEADERS).values(),
    ]
    if len(name_part_columns) == 1 and "name" in map(normalize_column_name, full_name_columns):
        name_part_columns.extend(select_columns(("name",)).values())
    if name_part_columns:
        full_name_columns = {
            FULL_NAME_COLUMN: [
                " ".join(name_parts).strip() for name_parts in zip(*name_part_columns, strict=True)
            ]
        } | full_name_columns
    identities = (select_columns(headers.ID_HEADERS) | full_name_columns) or columns
    names = next(iter(full_name_columns.values()), None)
    return identities, names or [""] * len(next(iter(identities.values())))
