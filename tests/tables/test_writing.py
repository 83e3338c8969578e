import csv
import io
import re

from hypothesis import example, given
from hypothesis import strategies as st

from challenge.tables import format_csv, generate_csv_lines, read_table


def test_text_with_a_semicolon_is_quoted_and_negative_numbers_are_unchanged():
    lines = list(generate_csv_lines(["name", "gap"], [["Bob;=1+1;", -0.5]], byte_order_mark=False))
    assert lines == ["name,gap\r\n", '"Bob;\'=1+1;",-0.5\r\n']


@given(st.text("a;,\t\n \"'=+-@", max_size=10).map(str.strip))
@example("Bob;=1+1;")
@example('Bob;"=1+1')
def test_no_separator_exposes_a_formula_and_text_round_trips(name):
    text = format_csv(["id", "name"], [[1, name]])
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(text), delimiter=separator)
        assert not [cell for row in rows for cell in row if re.match(r"\s*[=+\-@]", cell)]
    assert read_table(text.encode(), ["id", "name"]).parse_strings("name") == [name]


def test_code_column_round_trips_unchanged():
    program = "import functools\n@functools.cache\ndef f(): return 1; -1\n"
    text = "".join(generate_csv_lines(["id", "Code"], [[1, program]], code_columns=["Code"]))
    assert read_table(text.encode(), ["id", "Code"]).get_raw_cells("Code") == [program]
