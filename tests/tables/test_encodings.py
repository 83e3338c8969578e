import pytest

from challenge.common.exceptions import UserError
from challenge.tables import read_sheets, read_table

TEXT = "name,x\nŁukasz,1\n"


def test_legacy_encoding_is_reported_and_can_be_overridden():
    content = TEXT.encode("cp1250")
    default_table, overridden_table = (
        read_table(content, ["name"]),
        read_table(content, ["name"], encoding="Windows-1250"),
    )
    assert (default_table.parse_strings("name"), default_table.encoding) == (["£ukasz"], "cp1252")
    assert (overridden_table.parse_strings("name"), overridden_table.encoding) == (
        ["Łukasz"],
        "cp1250",
    )
    (sheet,) = read_sheets(content, encoding="cp1250")
    assert (sheet.rows[1][0], sheet.encoding) == ("Łukasz", "cp1250")


@pytest.mark.parametrize("file_encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_file_ignores_encoding_argument(file_encoding):
    table = read_table(TEXT.encode(file_encoding), ["name"], encoding="cp1251")
    assert (table.parse_strings("name"), table.encoding) == (["Łukasz"], None)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("klingon", "not a known encoding"),
        ("hex", "not a known encoding"),
        ("ascii", "is not valid ascii text"),
        ("utf-8", "is not valid utf-8 text"),
    ],
)
def test_invalid_encoding_is_rejected(encoding, message):
    with pytest.raises(UserError, match=message):
        read_table(TEXT.encode("cp1250"), ["name"], encoding=encoding)
