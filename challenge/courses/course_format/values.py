"""Parsers for single values. Each raises ValueError with a message for the course author."""

import ast
import keyword
import re
import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from challenge.common.exceptions import suggest_close_match
from challenge.courses.content.topics import slugify_topic
from challenge.tables.times import parse_time_text
from judge import parse_expected_value

MAX_SLUG_LENGTH = 100
MAX_WEEK_NUMBER = 999
END_OF_DAY = time(23, 59, 59)


def parse_text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("This should be text, in double quotes.")
    return value.strip()


def create_text_parser(min_length: int, max_length: int) -> Callable[[object], str]:
    def parse_bounded_text(value: object) -> str:
        if not min_length <= len(stripped_text := parse_text(value)) <= max_length:
            raise ValueError(f"This should have from {min_length} to {max_length} characters.")
        return stripped_text

    return parse_bounded_text


parse_title = create_text_parser(1, 200)
parse_area = create_text_parser(1, 100)
parse_description = create_text_parser(0, 300)


def is_slug(candidate: str) -> bool:
    return bool(re.fullmatch(rf"[A-Za-z0-9_-]{{1,{MAX_SLUG_LENGTH}}}", candidate))


def parse_slug(value: object) -> str:
    candidate = parse_text(value)
    if not is_slug(candidate):
        raise ValueError(
            f'"{candidate}" goes into web addresses, so it may have only the letters a to z, '
            f"digits, - and _, and at most {MAX_SLUG_LENGTH} of them."
        )
    return candidate


def is_topic_slug(slug: str) -> bool:
    """Return whether `slug` is normalized and has no list separator. Any script is allowed."""
    return slug == slugify_topic(slug) and bool(
        re.fullmatch(rf"[^,;|\0]{{1,{MAX_SLUG_LENGTH}}}", slug)
    )


def parse_topic(value: object) -> str:
    if not is_topic_slug(candidate := slugify_topic(parse_text(value))):
        raise ValueError(f"A topic's name has 1 to {MAX_SLUG_LENGTH} characters, and no , ; or |.")
    return candidate


def parse_boolean(value: object) -> bool:
    keyword_text = str(value).strip().lower()
    if keyword_text not in {"true", "yes", "false", "no"}:
        raise ValueError("This should be true or false.")
    return keyword_text in {"true", "yes"}


def create_number_parser(minimum: float, maximum: float) -> Callable[[object], float]:
    def parse_number(value: object) -> float:
        with suppress(ValueError):
            if minimum <= (parsed_number := float(str(value))) <= maximum:
                return parsed_number
        raise ValueError(f"This should be a number from {minimum:g} to {maximum:g}.")

    return parse_number


def create_integer_parser(minimum: int, maximum: int) -> Callable[[object], int]:
    def parse_integer(value: object) -> int:
        with suppress(ValueError):
            if (parsed_number := create_number_parser(minimum, maximum)(value)).is_integer():
                return int(parsed_number)
        raise ValueError(f"This should be a whole number from {minimum} to {maximum}.")

    return parse_integer


def create_choice_parser(choices: Collection[str]) -> Callable[[object], str]:
    def parse_choice(value: object) -> str:
        choice = parse_text(value).lower()
        if choice not in choices:
            suggestion = suggest_close_match(choice, choices)
            raise ValueError(f"This should be one of {', '.join(choices)}.{suggestion}")
        return choice

    return parse_choice


def parse_string_list(value: object) -> tuple[str, ...]:
    """Parse `value` as a list of strings, or as one string delimited by `,`, `;` or `|`."""
    raw_strings = value if isinstance(value, list) else [value]
    if not all(isinstance(raw_string, str) for raw_string in raw_strings):
        raise ValueError('This should be a list, such as ["one", "two"].')
    parts = (
        part.strip()
        for raw_string in raw_strings
        for part in re.split("[,;|]", parse_text(raw_string))
    )
    return tuple(dict.fromkeys(part for part in parts if part))


def parse_python_names(value: object) -> tuple[str, ...]:
    names = tuple(word.removesuffix("()").removeprefix(".") for word in parse_string_list(value))
    for name in names:
        if not name.isidentifier() or keyword.iskeyword(name):
            raise ValueError(f'"{name}" is not a name or an attribute, such as "sorted" or "sort".')
    return names


def parse_timezone(value: object) -> str:
    zone_name = parse_text(value).replace(" ", "_")
    if zone := _get_zones_by_lowercase_name().get(zone_name.lower()):
        return zone
    suggestion = suggest_close_match(zone_name, _get_zones_by_lowercase_name().values())
    raise ValueError(f'"{zone_name}" is not a time zone, such as "Europe/London".{suggestion}')


def create_datetime_parser(zone: str, time_of_day: time) -> Callable[[object], datetime]:
    """Return a parser of UTC datetimes, with `time_of_day` and `zone` as the defaults."""

    def parse_datetime(value: object) -> datetime:
        timestamp = _parse_date_text(value) if isinstance(value, str) else value
        if not isinstance(timestamp, date) or not 1970 < timestamp.year < 3000:
            raise ValueError("This should be a date, such as 2030-09-02 or 2030-09-02 09:00:00.")
        if not isinstance(timestamp, datetime):
            return datetime.combine(timestamp, time_of_day, ZoneInfo(zone)).astimezone(UTC)
        if timestamp.tzinfo is None:
            timestamp = timestamp.replace(tzinfo=ZoneInfo(zone))
            if timestamp.utcoffset() != timestamp.replace(fold=1).utcoffset():
                raise ValueError(
                    f"The clocks change in {zone} at that time, so it happens twice or never. "
                    f"Choose another, or add the offset: {timestamp.isoformat()}."
                )
        return timestamp.astimezone(UTC)

    return parse_datetime


def find_syntax_error(source: str, mode: str = "exec") -> tuple[int, str] | None:
    """Return (line number, message) if `source` does not parse. `source` is not executed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source, mode=mode)
    except SyntaxError as error:
        return error.lineno or 1, f"This is not valid Python: {error.msg}."
    except ValueError, RecursionError, MemoryError:
        return 1, "This is nested too deeply for Python to read."
    return None


def is_literal(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            parse_expected_value(source)
    except ValueError, OverflowError:
        return False
    return True


@cache
def _get_zones_by_lowercase_name() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}


def _parse_date_text(date_text: str) -> date:
    timestamp = parse_time_text(date_text[:100])
    has_time = re.search(r"\d(:\d|T\d|\s*[ap]\.?m)", date_text, re.IGNORECASE)
    return timestamp if has_time else timestamp.date()
