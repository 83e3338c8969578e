"""Parses cells as text, numbers or booleans. An invalid or ambiguous cell raises ValueError."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

ABSENT_VALUES = frozenset(
    {"", "-", "--", "\u2013", "\u2014", "n/a", "na", "#n/a", "nan", "null", "none", "missing"}
    | {"ex", "exc", "excused", "exempt", "abs", "absent", "ungraded", "not graded"}
    | {"needs grading", "in progress", "not submitted", "no submission"}
)
TRUE_VALUES = frozenset(
    {"1", "true", "t", "yes", "y", "pass", "passed", "correct", "wahr", "vrai", "100%"}
)
FALSE_VALUES = frozenset(
    {"0", "false", "f", "no", "n", "fail", "failed", "incorrect", "falsch", "faux", "0%"}
)

SUMMARY_LABEL = re.compile(
    r"(?:(?:class|overall|grand|column) )?(?:(?:sub)?totals?|sum|averages?|avg|mean|median|count"
    r"|min|minimum|highest|lowest|std?\.? ?dev|standard deviation|summe|gesamt|mittelwert"
    r"|durchschnitt|moyenne)(?: (?:score|points|marks?))?(?: \(.*\))?[.:]?",
    re.IGNORECASE,
)

# The text of a workbook cell whose formula has no stored value.
UNCOMPUTED_FORMULA = "#UNCOMPUTED!"
UNCOMPUTED_FORMULA_ERROR = (
    "the cell is a formula with no stored value. Open the workbook in a spreadsheet and save it."
)

_FORMULA_START = r"[=+\-@]"
_BEFORE_LEADING_FORMULA = rf"(?=[\s']*{_FORMULA_START})"
# Where the list separator is not a comma, Excel ignores the quotes of all but a row's first cell,
# so a semicolon, tab or line break inside a cell starts a new one.
_AFTER_SEPARATOR = r"(?<=[;\t\r\n])"
_BEFORE_INNER_FORMULA = rf"""(?=(?:[^\S\t\r\n]|["'])*{_FORMULA_START})"""
_LEADING_FORMULA = re.compile(_BEFORE_LEADING_FORMULA)
_INNER_FORMULA = re.compile(_AFTER_SEPARATOR + _BEFORE_INNER_FORMULA)
_LEADING_ESCAPE = re.compile(f"^'{_BEFORE_LEADING_FORMULA}")
_INNER_ESCAPE = re.compile(f"{_AFTER_SEPARATOR}'{_BEFORE_INNER_FORMULA}")
_AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_NUMBER_PATTERNS = {
    decimal_mark: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+)(?:[{decimal_mark}]\d*)?(?:e[+-]?\d+)?"
    )
    for decimal_mark, group in (".,", ",.")
}


class Percent(float):
    """The fractional value of a cell with a percent sign: 85% is 0.85."""


def clean_text(cell: str) -> str:
    """Return `cell` in NFC form, without surrounding whitespace or formula-escaping apostrophes."""
    cell = unicodedata.normalize("NFC", cell).replace("\u00a0", " ")
    cell = cell.strip()
    return _INNER_ESCAPE.sub("", unescape_leading_formula(cell)) if "'" in cell else cell


def unescape_leading_formula(cell: str) -> str:
    return _LEADING_ESCAPE.sub("", cell)


def escape_leading_formula(cell: str) -> str:
    return f"'{cell}" if _LEADING_FORMULA.match(cell) else cell


def escape_formulas(cell: str) -> str:
    """Return `cell` with an apostrophe before each possible formula. `clean_text` reverses this."""
    return escape_leading_formula(_INNER_FORMULA.sub("'", cell))


def quote_cell(cell: str) -> str:
    cell = " ".join(cell.split())
    return f'"{cell[:40]}..."' if len(cell) > 40 else f'"{cell}"'


def normalize_cell(cell: str) -> str:
    return unicodedata.normalize("NFKC", clean_text(cell)).replace("\u2212", "-").casefold()


def parse_boolean(cell: str) -> bool | None:
    token = re.sub(r"(?:[.,]0*)?(?:e\+?0+)?$", "", normalize_cell(cell))
    if token in TRUE_VALUES or token in FALSE_VALUES:
        return token in TRUE_VALUES
    if token in ABSENT_VALUES:
        return None
    raise ValueError(f"{quote_cell(cell)} is neither yes nor no. Write 1 or 0.")


def create_number_parser(
    column: Iterable[str], default_decimal_mark: str | None = "."
) -> Callable[[str], float | None]:
    """Return a number parser that infers the decimal mark of values like 1,234 from `column`."""
    column_decimal_marks = {
        decimal_mark
        for cell in column
        if (decimal_mark := _infer_decimal_mark(_extract_numeric_text(cell)))
    }

    def parse_number(cell: str) -> float | None:
        if cell == UNCOMPUTED_FORMULA:
            raise ValueError(UNCOMPUTED_FORMULA_ERROR)
        numeric_text = _extract_numeric_text(cell)
        if normalize_cell(cell) in ABSENT_VALUES:
            return None
        decimal_mark = _infer_decimal_mark(numeric_text) or "."
        if ambiguous_match := _AMBIGUOUS_NUMBER.fullmatch(numeric_text):
            if len(column_decimal_marks) == 1:
                (decimal_mark,) = column_decimal_marks
            elif ambiguous_match[1] != default_decimal_mark:
                raise ValueError(
                    f"{quote_cell(cell)} could mean "
                    f"{numeric_text.replace(ambiguous_match[1], '')} or "
                    f"have three decimals. Write it without the separator, or as {numeric_text}0."
                )
        value = _parse_float(numeric_text, decimal_mark)
        if value is None:
            raise ValueError(f"{quote_cell(cell)} is not a number.")
        return Percent(value / 100) if normalize_cell(cell).endswith("%") else value

    return parse_number


def _extract_numeric_text(cell: str) -> str:
    return normalize_cell(cell).removesuffix("%").rstrip()


def _infer_decimal_mark(digits: str) -> str | None:
    candidates = [
        decimal_mark
        for decimal_mark in ".,"
        if decimal_mark in digits and _NUMBER_PATTERNS[decimal_mark].fullmatch(digits)
    ]
    if not candidates and digits.count(".") > 1 and _NUMBER_PATTERNS[","].fullmatch(digits):
        return ","
    return candidates[0] if candidates and not _AMBIGUOUS_NUMBER.fullmatch(digits) else None


def _parse_float(digits: str, decimal_mark: str) -> float | None:
    if not _NUMBER_PATTERNS[decimal_mark].fullmatch(digits):
        return None
    try:
        value = float(re.sub(rf"[^\de+\-{decimal_mark}]", "", digits).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
