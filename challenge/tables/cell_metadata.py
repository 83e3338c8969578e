"""Reads what calamine omits from an .xlsx workbook: percentage formats and uncomputed formulas."""

import io
import posixpath
import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
lazy from xml.etree import ElementTree

# ECMA-376 part 1, 18.8.30: the built-in number formats "0%" and "0.00%".
BUILT_IN_PERCENT_FORMAT_IDS = frozenset({"9", "10"})

# A percent sign that is quoted, escaped or used as padding does not scale the value.
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[\s/>]")
_CELL_REFERENCE = re.compile(r"([A-Za-z]+)(\d+)")

Parts = Mapping[str, bytes]
"""The members of the archive, by lower-case path."""


class CellKind(Enum):
    PERCENTAGE = auto()
    UNCOMPUTED_FORMULA = auto()


def parse_column_number(letters: str) -> int:
    """Return the one-based column number for `letters`: 1 for "A" and 27 for "AA"."""
    digits = (ord(letter) - ord("A") + 1 for letter in reversed(letters.upper()))
    return sum(digit * 26**exponent for exponent, digit in enumerate(digits))


def get_sheet_parts(parts: Parts) -> dict[str, bytes]:
    """Return the XML of each sheet in `parts`, keyed by sheet name."""
    paths_by_relationship_id = {
        relationship.get("Id"): posixpath.join("/xl", relationship.get("Target", ""))
        for relationship in ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
    }
    return {
        sheet.get("name", ""): parts.get(
            posixpath.normpath(paths_by_relationship_id[value]).lower()[1:], b""
        )
        for sheet in ElementTree.fromstring(parts["xl/workbook.xml"]).iterfind("{*}sheets/{*}sheet")
        # The namespace of `r:id` differs between transitional and strict workbooks.
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }


def find_percent_styles(parts: Parts) -> set[str]:
    """Return the indexes of the cell styles in `parts` that have a percentage format."""
    styles = ElementTree.fromstring(parts.get("xl/styles.xml") or b"<styleSheet/>")
    percent_flags_by_format_id: dict[str | None, bool] = dict.fromkeys(
        BUILT_IN_PERCENT_FORMAT_IDS, True
    )
    for number_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        format_code = _FORMAT_LITERAL.sub("", number_format.get("formatCode", ""))
        percent_flags_by_format_id[number_format.get("numFmtId")] = "%" in format_code
    return {
        str(index)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if percent_flags_by_format_id.get(style.get("numFmtId"))
    }


def classify_cells(sheet: bytes, percent_styles: set[str]) -> Iterator[tuple[int, int, CellKind]]:
    """Yield (row index, column index, kind) for each cell of `sheet` that has a `CellKind`."""
    if not percent_styles and not _FORMULA_TAG.search(sheet):
        return
    row_number = 0
    for _, row in ElementTree.iterparse(io.BytesIO(sheet)):
        if row.tag.rpartition("}")[2] != "row":
            continue
        # The `r` attributes are optional: without one, an element follows the previous one.
        row_number, column_number = int(row.get("r", row_number + 1)), 0
        namespace = row.tag.removesuffix("row")
        for cell in row.findall(f"{namespace}c"):
            column_number += 1
            if reference_match := _CELL_REFERENCE.fullmatch(cell.get("r", "")):
                column_number, row_number = (
                    parse_column_number(reference_match[1]),
                    int(reference_match[2]),
                )
            value = cell.findtext(f"{namespace}v")
            # A formula whose result is the empty string has the type "str" and an empty value.
            has_value = value or (value == "" and cell.get("t") == "str")
            if not has_value and cell.find(f"{namespace}f") is not None:
                yield row_number - 1, column_number - 1, CellKind.UNCOMPUTED_FORMULA
            elif value and cell.get("s", "0") in percent_styles:
                yield row_number - 1, column_number - 1, CellKind.PERCENTAGE
        row.clear()
