import io
from typing import NamedTuple

import openpyxl
from openpyxl.cell import Cell


class FormattedCell(NamedTuple):
    value: object
    number_format: str = "0%"


def build_workbook(*, sheet_states=None, **sheets):
    workbook, output = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = (sheet_states or {}).get(name, "visible")
        for row in rows:
            sheet.append([_create_cell(sheet, value) for value in row])
    workbook.save(output)
    return output.getvalue()


def _create_cell(sheet, value):
    if not isinstance(value, FormattedCell):
        return value
    cell = Cell(sheet, value=value.value)
    cell.number_format = value.number_format
    return cell
