"""Reads rows of strings from an .xlsx workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from datetime import date, time
lazy from xml.etree import ElementTree

lazy import python_calamine

from challenge.common.exceptions import UserError
from challenge.tables import cell_metadata
from challenge.tables.cell_metadata import CellKind, Parts
from challenge.tables.cells import UNCOMPUTED_FORMULA

MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 10_000_000

_CELL_WITH_CONTENT = re.compile(rb"""\br\s*=\s*["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_ROW_WITH_CONTENT = re.compile(rb"""row\s[^<>]*?\br\s*=\s*["'](\d{1,10})["'][^<>]*(?<!/)>""")
_SHARED_STRING_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si\s*/>")
_SHARED_STRING_REFERENCE = re.compile(rb"""\bt\s*=\s*["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,10})""")


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_worksheets(content: bytes, file_name: str) -> dict[str, list[list[str]]]:
    """Return the rows of each visible worksheet in `content` by sheet name, starting at cell A1."""
    try:
        parts = _unpack_archive(content, file_name)
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet_parts = cell_metadata.get_sheet_parts(parts)
        percent_styles = cell_metadata.find_percent_styles(parts)
        return {
            sheet.name: _read_rows(
                workbook.get_sheet_by_name(sheet.name, load_merged_cells=False),
                cell_metadata.classify_cells(sheet_parts[sheet.name], percent_styles),
            )
            for sheet in workbook.sheets_metadata
            if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
            and sheet.visible == python_calamine.SheetVisibleEnum.Visible
        }
    except (
        python_calamine.CalamineError,
        ElementTree.ParseError,
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        EOFError,
        ValueError,
        RuntimeError,  # Raised by zipfile for a password or an unknown compression method.
    ):
        raise UserError(
            f"{file_name} cannot be opened: it is damaged, has a password or is not an .xlsx "
            "workbook. Save it again as .xlsx or CSV."
        ) from None


def _read_rows(
    sheet: python_calamine.CalamineSheet, cell_kinds: Iterable[tuple[int, int, CellKind]]
) -> list[list[str]]:
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_format_cell(value) for value in row] for row in values]
    for row_index, column_index, kind in cell_kinds:
        # calamine omits trailing rows and columns that hold only uncomputed formulas.
        rows.extend([] for _ in range(row_index + 1 - len(rows)))
        row = rows[row_index]
        row.extend([""] * (column_index + 1 - len(row)))
        if kind is CellKind.UNCOMPUTED_FORMULA:
            row[column_index] = row[column_index] or UNCOMPUTED_FORMULA
        elif row[column_index] and isinstance(value := values[row_index][column_index], float):
            row[column_index] = f"{value * 100:.15g}%"
    return rows


def _unpack_archive(content: bytes, file_name: str) -> Parts:
    """Return the members of the archive `content`, or raise `UserError` if it exceeds a size limit.

    The limits cover compressed content, sparse sheets and repeated shared strings.
    """
    size_error = UserError(
        f"{file_name} is too large once unpacked: the limits are {MAX_UNPACKED_BYTES // 10**6} MB "
        f"and {MAX_CELLS:,} cells, counting empty ones before the last. Save the table alone, as "
        "CSV."
    )
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.getinfo("xl/workbook.xml")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise size_error
        # Limit each read to the declared size, in case a member's header understates it.
        parts = {
            member.filename.lower(): archive.open(member).read(member.file_size + 1)
            for member in archive.infolist()
        }
    string_lengths = [
        len(text) for text in _SHARED_STRING_END.split(parts.get("xl/sharedstrings.xml", b""))
    ]
    cell_count = character_count = 0
    for part in parts.values():
        if b"sheetData" in part:
            cell_count += _count_spanned_cells(part)
            string_indexes = (
                int(reference_match[1])
                for reference_match in _SHARED_STRING_REFERENCE.finditer(part)
            )
            character_count += sum(
                string_lengths[string_index]
                for string_index in string_indexes
                if string_index < len(string_lengths)
            )
    if cell_count > MAX_CELLS or character_count > MAX_UNPACKED_BYTES:
        raise size_error
    return parts


def _count_spanned_cells(sheet: bytes) -> int:
    row_count = max(
        (int(row_match[1]) for row_match in _ROW_WITH_CONTENT.finditer(sheet)), default=0
    )
    column_letters = set()
    for cell_match in _CELL_WITH_CONTENT.finditer(sheet):
        column_letters.add(cell_match[1].upper())
        row_count = max(row_count, int(cell_match[2]))
    column_numbers = (
        cell_metadata.parse_column_number(letters.decode()) for letters in column_letters
    )
    return row_count * max(column_numbers, default=1)


def _format_cell(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits, and the id 1001 is stored as 1001.0.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, date | time):
        return cell.isoformat()
    # An error cell, such as #DIV/0!, retains its text so that it is reported as invalid.
    return str(getattr(cell, "value", cell))
