import io
import re
import zipfile

import pytest

from challenge.common.exceptions import UserError
from challenge.tables import Percent, read_sheets, read_table
from tests.tables.workbooks import FormattedCell, build_workbook


def rewrite_sheet_xml(workbook_bytes, pattern, replacement):
    output = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook_bytes)) as source,
        zipfile.ZipFile(output, "w") as target,
    ):
        for path in source.namelist():
            content = source.read(path)
            if "worksheets/" in path:
                content, match_count = re.subn(pattern, replacement, content)
                assert match_count
            target.writestr(path, content)
    return output.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.9, "0%", "90%"),
        (0.575, "0.00%", "57.5%"),
        (1, "0.0\\ %;[Red]-0.0\\ %", "100%"),
        (90, '0"%"', "90"),
        (90, "0\\%", "90"),
        (0.9, "0.00", "0.9"),
        ("absent", "0%", "absent"),
    ],
)
def test_percentage_format_scales_the_cell(value, number_format, expected):
    workbook_bytes = build_workbook(
        Notes=[["x"]], Marks=[[], ["", 1, FormattedCell(value, number_format)]]
    )
    assert read_sheets(workbook_bytes)[1].rows == [["", "1", expected]]


def test_percentage_is_found_in_cells_without_references():
    workbook_bytes = build_workbook(Marks=[["id", "x"], [1, FormattedCell(0.9)]])
    table = read_table(rewrite_sheet_xml(workbook_bytes, rb' r="\w+"', b""), ["id", "x"])
    (value,) = table.parse_numbers("x")
    assert (table.parse_strings("id"), value, type(value)) == (["1"], 0.9, Percent)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheets_are_omitted_by_both_readers(state):
    workbook_bytes = build_workbook(
        Marks=[["x"], [1]], Old=[["x"], [2]], sheet_states={"Old": state}
    )
    assert [sheet.name for sheet in read_sheets(workbook_bytes)] == ["Marks"]
    assert read_table(workbook_bytes, ["x"]).parse_numbers("x") == [1]


@pytest.mark.parametrize("row", [[1, "=1+1"], [None, "=1+1"]])
def test_uncomputed_formula_is_an_error_only_in_a_requested_column(row):
    workbook_bytes = build_workbook(Marks=[["id", "x"], row])
    with pytest.raises(UserError, match='row 2, column "x": the cell is a formula with no stored'):
        read_table(workbook_bytes, ["id", "x"])
    assert len(read_table(workbook_bytes, ["id"])) == 1


@pytest.mark.parametrize(
    ("cell_xml", "expected"),
    [(b'<c r="B2"><f>1+1</f><v>2</v></c>', 2), (b'<c r="B2" t="str"><f>""</f><v></v></c>', None)],
)
def test_formula_cell_returns_cached_value(cell_xml, expected):
    workbook_bytes = build_workbook(Marks=[["id", "x"], [1, "=1+1"]])
    workbook_bytes = rewrite_sheet_xml(workbook_bytes, rb'<c r="B2".*?</c>', cell_xml)
    assert read_table(workbook_bytes, ["id", "x"]).parse_numbers("x") == [expected]
