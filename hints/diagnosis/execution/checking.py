"""Checks a harness result with the judge's own comparison."""

import json
from functools import lru_cache
from typing import cast

from hints.diagnosis.execution.harness import MAX_RESULT_LENGTH, Result
from judge.outputs import find_output_difference
from judge.runtime.serialization import encode_value
from judge.spec import Comparison
from judge.values import is_expected_value, parse_expected_value

ENCODER = (encode_value.__module__.partition(".")[2], encode_value.__name__)
"""The module and name of the judge's value encoder, as imported inside the sandbox."""


def is_correct(result: Result, expected: str, comparison: str) -> bool:
    status, text = result
    if status == "output":
        return find_output_difference(expected, text, cast(Comparison, comparison)) is None
    try:
        return status == "value" and is_expected_value(expected, json.loads(text))
    except ValueError, RecursionError:
        return False


@lru_cache(maxsize=256)
def encode_expected(expected: str, is_call: bool) -> str:
    """Return `expected` as the harness would report it, or "" if it cannot be encoded."""
    if not is_call:
        return expected
    try:
        return json.dumps(encode_value(parse_expected_value(expected), [MAX_RESULT_LENGTH]))
    except ValueError, OverflowError:
        return ""


def measure_similarity(result: Result, expected_text: str) -> float:
    """Return 0 for an error `result`, else 0.1 to 0.9 by affixes shared with `expected_text`."""
    status, text = result
    if status not in ("output", "value"):
        return 0.0
    prefix_length = _measure_common_prefix(text, expected_text)
    suffix_length = _measure_common_prefix(
        text[prefix_length:][::-1], expected_text[prefix_length:][::-1]
    )
    return 0.1 + 0.8 * (prefix_length + suffix_length) / max(len(text), len(expected_text), 1)


def _measure_common_prefix(first: str, second: str) -> int:
    for index, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return index
    return min(len(first), len(second))
