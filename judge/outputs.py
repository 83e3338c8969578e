"""Compare a program's actual output with the expected output."""

import math
import re
from itertools import zip_longest

from judge.spec import Comparison
from judge.verdicts import Difference

TOLERANCE = 1e-6
MAX_EXCERPT_LENGTH = 200
# Stricter than float(), which also accepts "nan", "1_0" and non-ASCII digits.
NUMBER_PATTERN = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")


def find_output_difference(
    expected: str, actual: str, comparison: Comparison = "lines"
) -> Difference | None:
    """Return the first difference under `comparison`, or None if the outputs match."""
    if expected == actual:
        return None
    if comparison in ("tokens", "float"):
        return _find_token_difference(expected, actual, comparison)
    split_lines = _split_exact_lines if comparison == "exact" else _split_trimmed_lines
    for line_number, (expected_line, actual_line) in enumerate(
        zip_longest(split_lines(expected), split_lines(actual)), 1
    ):
        # A missing line equals an empty one, so the first non-empty extra line is reported.
        if (expected_line or "") != (actual_line or ""):
            return _build_difference(line_number, expected_line, actual_line)
    return None


def normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def are_close(expected: float, actual: float) -> bool:
    return math.isclose(expected, actual, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def _split_exact_lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text.replace("\r\n", "\n"))


def _split_trimmed_lines(text: str) -> list[str]:
    lines = [line.rstrip() for line in normalize_newlines(text).split("\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _find_token_difference(expected: str, actual: str, comparison: Comparison) -> Difference | None:
    lines = _split_trimmed_lines(actual)
    expected_tokens = iter(expected.split())
    for line_number, line in enumerate(lines, 1):
        for actual_token in line.split():
            expected_token = next(expected_tokens, None)
            if expected_token != actual_token and not (
                comparison == "float" and _is_close_number(expected_token, actual_token)
            ):
                return _build_difference(line_number, expected_token, actual_token)
    missing_token = next(expected_tokens, None)
    return (
        None
        if missing_token is None
        else _build_difference(max(len(lines), 1), missing_token, None)
    )


def _is_close_number(expected: str | None, actual: str) -> bool:
    if expected is None or not (
        NUMBER_PATTERN.fullmatch(expected) and NUMBER_PATTERN.fullmatch(actual)
    ):
        return False
    return math.isfinite(float(expected)) and are_close(float(expected), float(actual))


def _build_difference(line_number: int, expected: str | None, actual: str | None) -> Difference:
    """Return `expected` and `actual` as excerpts around their first mismatching character."""
    character_pairs = enumerate(zip_longest(expected or "", actual or ""))
    mismatch_index = next(
        (
            index
            for index, (expected_character, actual_character) in character_pairs
            if expected_character != actual_character
        ),
        0,
    )
    start = 0 if mismatch_index < MAX_EXCERPT_LENGTH else mismatch_index - MAX_EXCERPT_LENGTH // 2
    end = start + MAX_EXCERPT_LENGTH

    def extract_excerpt(text: str | None) -> str | None:
        return text and ("…" if start else "") + text[start:end] + ("…" if text[end:] else "")

    return Difference(line_number, extract_excerpt(expected), extract_excerpt(actual))
