"""Comparison of an actual result with the expected result."""

import re

from hints.diagnosis.evidence import Result

NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?")


def split_items(value: object) -> list[str] | None:
    """Return the `repr` of each item of a sequence, or the words of a string."""
    if isinstance(value, list | tuple):
        return [repr(item) for item in value]
    return re.findall(r"[^\s,\[\]]+", value) if isinstance(value, str) else None


def is_reordering(result: Result) -> bool:
    expected, actual = split_items(result.expected), split_items(result.actual)
    if expected is None or actual is None:
        return False
    return expected != actual and sorted(expected) == sorted(actual)


def extract_numbers(text: str) -> list[float]:
    return [float(match) for match in NUMBER.findall(text)]


def mask_numbers(text: str) -> list[str]:
    """Return the words of `text` with every number replaced by 0."""
    return NUMBER.sub("0", text).split()


def has_missing_duplicates(result: Result) -> bool:
    """Return whether the result starts with the expected items, deduplicated."""
    expected, actual = split_items(result.expected) or [], split_items(result.actual) or []
    distinct_items = list(dict.fromkeys(expected))
    return (
        distinct_items != expected
        and len(set(actual)) == len(actual)
        and actual[: len(distinct_items)] == distinct_items
    )


def differs_only_in_length(result: Result) -> bool:
    """Return whether one of the actual and expected sequences is a proper prefix of the other."""
    expected, actual = split_items(result.expected), split_items(result.actual)
    if expected is None or not actual:
        return False
    return expected != actual and expected[: len(actual)] == actual[: len(expected)]


def find_first_difference(expected: object, actual: object) -> tuple[object, object]:
    """Return the first differing pair in `expected` and `actual`, recursing into sequences."""
    if (
        isinstance(expected, list | tuple)
        and isinstance(actual, type(expected))
        and len(expected) == len(actual)
    ):
        for expected_item, actual_item in zip(expected, actual, strict=True):
            if expected_item != actual_item:
                return find_first_difference(expected_item, actual_item)
    return expected, actual
