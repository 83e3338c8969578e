"""Parses dates and times in cells. An invalid or ambiguous value raises ValueError."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache

lazy from dateutil import parser

from challenge.tables.cells import ABSENT_VALUES, normalize_cell, quote_cell

_YEAR_FIRST = re.compile(r"\D*\d{4}")
_DAY_AND_MONTH = re.compile(r"\D*(\d{1,2})([./-])(\d{1,2})\2(?:\d{4}|\d{2})(?!\d)")
_NUMERIC_TIME = re.compile(r"\d+(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_FIRST_DEFAULT_DATE, _SECOND_DEFAULT_DATE = date(2000, 1, 1), date(2004, 3, 3)
_FORMAT_HINT = "Write it as 2025-03-31 14:05."


def create_time_parser(column: Iterable[str], zone: tzinfo) -> Callable[[str], datetime | None]:
    """Return a time parser that infers the day and month order from `column`."""

    @cache
    def get_date_orders() -> set[str]:
        matches = filter(None, map(_DAY_AND_MONTH.match, column))
        return set(filter(None, map(_infer_date_order, matches)))

    def parse_time(cell: str) -> datetime | None:
        try:
            # Eleven or more digits can parse as a compact ISO date, but are a Unix time.
            parsed_time = (
                _parse_non_iso_time(cell, get_date_orders)
                if cell.isdigit()
                else datetime.fromisoformat(cell)
            )
        except ValueError:
            parsed_time = _parse_non_iso_time(cell, get_date_orders)
        return (
            parsed_time.replace(tzinfo=zone)
            if parsed_time and parsed_time.tzinfo is None
            else parsed_time
        )

    return parse_time


def _infer_date_order(match: re.Match[str]) -> str | None:
    if int(match[1]) > 12 or match[2] == ".":
        return "day first"
    return "month first" if int(match[3]) > 12 else None


def _parse_non_iso_time(cell: str, get_date_orders: Callable[[], set[str]]) -> datetime | None:
    if normalize_cell(cell) in ABSENT_VALUES:
        return None
    cell = cell.strip()
    if _NUMERIC_TIME.fullmatch(cell) and (
        parsed_time := _parse_numeric_time(float(cell.replace(",", ".")))
    ):
        return parsed_time
    match = _DAY_AND_MONTH.match(cell)
    if match and int(match[1]) != int(match[3]) and len(get_date_orders()) != 1:
        raise ValueError(
            "the column does not show whether the day or the month comes first in "
            f"{quote_cell(cell)}. " + _FORMAT_HINT
        )
    return parse_time_text(cell, "day first" in get_date_orders() if match else None)


def parse_time_text(text: str, day_first: bool | None = None) -> datetime:
    """Parse `text`, returning a naive datetime if it has no offset.

    If `day_first` is None, the day and month order must be unambiguous in `text`.
    """
    if _YEAR_FIRST.match(text):
        day_first = False
    # dateutil fills missing fields from the default, so two defaults agree only if none is missing.
    candidate = _parse_with_default(text, _FIRST_DEFAULT_DATE, day_first=day_first is True)
    if candidate == _parse_with_default(
        text, _SECOND_DEFAULT_DATE, day_first=day_first is not False
    ):
        return candidate
    if candidate != _parse_with_default(text, _SECOND_DEFAULT_DATE, day_first=day_first is True):
        raise ValueError(f"{quote_cell(text)} lacks a day, month or year. {_FORMAT_HINT}")
    raise ValueError(
        f"{quote_cell(text)} does not show whether the day or the month comes first. {_FORMAT_HINT}"
    )


def _parse_with_default(text: str, default: date, *, day_first: bool) -> datetime:
    midnight = datetime.combine(default, time())
    try:
        return parser.parse(text, default=midnight, dayfirst=day_first, tzinfos=_resolve_time_zone)
    except LookupError as error:
        raise ValueError(
            f"the time zone {error.args[0]} means different things in different places. "
            "Write an offset such as +01:00."
        ) from None
    except ValueError, ArithmeticError:
        raise ValueError(f"{quote_cell(text)} is not a date. {_FORMAT_HINT}") from None


def _resolve_time_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise LookupError(name)
    return None


def _parse_numeric_time(value: float) -> datetime | None:
    """Parse `value` as a spreadsheet serial date, or Unix seconds or milliseconds, by magnitude."""
    if 30_000 <= value < 80_000:
        parsed_time = _SPREADSHEET_EPOCH + timedelta(seconds=round(value * 86_400))
        return parsed_time.replace(tzinfo=None)
    if 1e8 <= value < 5e9:
        return datetime.fromtimestamp(value, UTC)
    if 1e11 <= value < 5e12:
        return datetime.fromtimestamp(value / 1000, UTC)
    return None
