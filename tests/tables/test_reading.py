import csv
import io
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenge.common.exceptions import UserError
from challenge.tables import Percent, format_csv, read_sheets, read_table
from tests.tables.workbooks import build_workbook


def build_table(*cells, separator=","):
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows([("id", "x"), *enumerate(cells)])
    return read_table(output.getvalue().encode(), ["id", "x"], name="t.csv")


@given(
    rows=st.lists(
        st.tuples(
            st.from_regex(r"0[0-9]{1,4}", fullmatch=True), st.text('ab ,;\t\n"é=', max_size=12)
        ),
        min_size=1,
        max_size=8,
    ),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from([[], [["Class 7b, autumn"], []]]),
    header=st.sampled_from([("student id", "code"), ("Student_ID ", "CODE")]),
)
def test_read_table_round_trips_any_separator_and_encoding(
    rows, separator, encoding, title, header
):
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows([*title, header, ["", ""], *rows, []])
    table = read_table(output.getvalue().encode(encoding), ["StudentID"], ["code", "time"])
    assert (
        list(zip(table.parse_strings("StudentID"), table.get_raw_cells("code"), strict=True))
        == rows
    )
    assert table.row_numbers[0] == len(title) + 3
    assert not table.has_column("time")


def test_cp1252_file_preserves_accents():
    table = read_table("name;mark\nZoë Müller;1\nJosé;2\n".encode("cp1252"), ["name"])
    assert table.parse_strings("name") == ["Zoë Müller", "José"]


def test_quoted_cell_is_parsed_after_padded_separator():
    assert read_table(b'id, name\n1, "Ng, Al"\n', ["name"]).parse_strings("name") == ["Ng, Al"]


def test_column_is_matched_by_alias():
    table = read_table(b"Correct\nTRUE\n", ["Score"], aliases={"Score": ["Correct"]})
    assert table.parse_booleans("Score") == [True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"id,y\n1,2\n", 'no column "x". Row 1 has "id", "y"'),
        (b"id,x,X\n1,2,3\n", 'more than one column "x"'),
        (b"id,x\n1,2,5\n", "row 2: there are 3 cells under 2"),
        (b'id,x\n1,2\n2,"3\n3,4\n', "row 3: a quote"),
        (b"PK\x03\x04 broken", "cannot be opened"),
        (b"id,x\n" + b"1,2\n" * 500, "over the limit"),
    ],
)
def test_invalid_file_is_rejected_with_cause(content, message):
    with pytest.raises(UserError, match=message):
        read_table(content, ["id", "x"], max_bytes=1000)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12,5", "1.234,5", "1,234", "1\u00a0000"], [12.5, 1234.5, 1.234, 1000]),
        (["12.5", "1,234", "\u22122", "1e-3"], [12.5, 1234, -2, 0.001]),
        (["1.234", "0,125"], [1234, 0.125]),
        (["1.234"], [1.234]),
        (["EX", "n/a", "-", "", "Absent", "0"], [None] * 5 + [0]),
    ],
)
def test_decimal_mark_is_inferred_from_column(cells, expected):
    assert build_table(*cells).parse_numbers("x") == expected


def test_percentage_parses_as_percent_fraction():
    (value,) = build_table("85,5 %").parse_numbers("x")
    assert value == pytest.approx(0.855)
    assert isinstance(value, Percent)


@pytest.mark.parametrize("cell", ["1,234", "1.234", "inf", "1e999", "7?", "1_0", "#DIV/0!", "%"])
def test_invalid_or_ambiguous_number_error_includes_location(cell):
    with pytest.raises(UserError, match=r't\.csv, row 3, column "x"'):
        build_table("1", cell, separator=";").parse_numbers("x")


def test_parse_booleans_accepts_common_spellings():
    assert build_table("TRUE", "no", "1.0", "0", "").parse_booleans("x") == [
        True,
        False,
        True,
        False,
        None,
    ]
    assert build_table("1.000e+00", "0E+00").parse_booleans("x") == [True, False]
    with pytest.raises(UserError, match="neither yes nor no"):
        build_table("0.5").parse_booleans("x")


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01T09:00:00Z"],
        ["2024-02-01 10:00"],
        ["2024-02-01 02:00:00 -0700"],
        ["01/02/2024 10:00", "13/02/2024"],
        ["2/1/2024 10:00 AM", "2/13/2024"],
        ["Thu 01/02/2024 10:00", "Tue 13/02/2024"],
        ["01.02.2024 10:00"],
        ["2024/02/01 10:00"],
        ["1 Feb 2024 09:00 UTC"],
        ["1706778000"],
        ["1706778000000"],
        ["45323.416666667"],
    ],
)
def test_parse_times_accepts_common_formats(cells):
    times = build_table(*cells).parse_times("x", ZoneInfo("Europe/Berlin"))
    assert times[0] == datetime(2024, 2, 1, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("01/02/2024", "day or the month"),
        ("Thu 01/02/2024", "day or the month"),
        ("10:00 01/02/2024", "day or the month"),
        ("01 02 2024", "day or the month"),
        ("10:30", "lacks a day"),
        ("soon", "not a date"),
        ("2024-02-01 10:00 CST", "time zone CST"),
    ],
)
def test_parse_times_rejects_ambiguous_or_invalid_value(cell, message):
    with pytest.raises(UserError, match=message):
        build_table(cell).parse_times("x")


def test_binary_file_is_rejected():
    with pytest.raises(UserError, match="not a table"):
        read_table(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", ["id"])


def test_read_table_selects_sheet_with_required_columns():
    content = build_workbook(
        Notes=[["Read me"]], Marks=[[], ["", "ID", "x"], ["", 1001, 0.1 + 0.2]]
    )
    table = read_table(content, ["id", "x"])
    assert (table.parse_strings("id"), table.parse_numbers("x"), table.row_numbers[0]) == (
        ["1001"],
        [0.3],
        3,
    )
    assert [sheet.name for sheet in read_sheets(content)] == ["Notes", "Marks"]


def test_read_table_rejects_multiple_matching_sheets():
    with pytest.raises(UserError, match=r"several sheets \(A, B\)"):
        read_table(build_workbook(A=[["id"], [1]], B=[["id"], [2]]), ["id"])


def test_sparse_workbook_over_cell_limit_is_rejected():
    source_workbook, output = openpyxl.Workbook(), io.BytesIO()
    source_workbook.active["A1"] = source_workbook.active["XFD1048576"] = 1
    source_workbook.save(output)
    with pytest.raises(UserError, match="too large once unpacked"):
        read_sheets(output.getvalue())


def test_workbook_over_unpacked_size_limit_is_rejected(monkeypatch):
    monkeypatch.setattr("challenge.tables.workbook.MAX_UNPACKED_BYTES", 100_000)
    padded_archive = io.BytesIO(build_workbook(A=[["id"]]))
    with zipfile.ZipFile(padded_archive, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 200_000)
    with pytest.raises(UserError, match="too large once unpacked"):
        read_sheets(padded_archive.getvalue())


def test_workbook_over_shared_string_limit_is_rejected(monkeypatch):
    monkeypatch.setattr("challenge.tables.workbook.MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(UserError, match="too large once unpacked"):
        read_sheets(build_workbook(A=[["x" * 5000]] * 50))


def test_csv_export_escapes_only_text_and_round_trips():
    text = format_csv(["name", "gap"], [["=SUM(A1)", -0.5], ["-x", None]])
    assert text == "\ufeffname,gap\r\n'=SUM(A1),-0.5\r\n'-x,\r\n"
    assert read_table(text.encode(), ["name"]).parse_strings("name") == ["=SUM(A1)", "-x"]


@pytest.mark.parametrize(
    ("last_row", "expected"), [("Total,,9", ["a"]), ("Total,q,9", ["a", "Total"])]
)
def test_totals_row_is_dropped_unless_it_is_a_complete_row(last_row, expected):
    table = read_table(f"id,item,x\na,q,9\n{last_row}\n".encode(), ["id", "item", "x"])
    assert table.parse_strings("id") == expected
