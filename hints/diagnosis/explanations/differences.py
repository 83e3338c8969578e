"""Sentences that summarize how a result differs from the expected result."""

from collections import Counter
from collections.abc import Mapping, Sequence

from hints.diagnosis.answer_diff import NUMBER, find_first_difference, is_reordering
from hints.diagnosis.catalogue import render_phrase
from hints.diagnosis.evidence import Result
from hints.diagnosis.explanations.outcomes import MAX_VALUE_LENGTH, format_value
from hints.diagnosis.observations import Example
from hints.diagnosis.program import parse_literal
from hints.diagnosis.text_diff import classify_text_difference, describe_text_difference
from hints.diagnosis.type_inference import NUMERIC_TYPES, describe_type


def describe_difference(example: Example) -> str:
    """Return a summary of how the result of `example` differs from the expected one, or ""."""
    expected, actual = _get_compared_values(example)
    match expected, actual:
        case str(), str() if expected != actual and classify_text_difference(
            expected[:MAX_VALUE_LENGTH], actual[:MAX_VALUE_LENGTH]
        ) not in ("words", "spelling" if " " not in actual else ""):
            return render_phrase(
                "text-difference", difference=describe_text_difference(expected, actual)
            )
        case str(), str() if not example.is_call and actual.count("\n") > expected.count("\n"):
            return render_phrase(
                "line-count", actual=actual.count("\n") + 1, expected=expected.count("\n") + 1
            )
        case str(), str() if actual and expected != actual and expected.startswith(actual):
            return render_phrase("text-too-short")
        case str(), str() if expected and expected != actual and actual.startswith(expected):
            return render_phrase("text-too-long")
        case _ if example.is_call and (type_mismatch := _describe_type_mismatch(expected, actual)):
            return type_mismatch
        case str(), str() if words := find_wrong_word(example):
            return render_phrase("single-difference", value=format_value(words[1]))
        case str(), str() if not example.is_call and "\n" not in actual:
            return _describe_position_difference(expected.split(), actual.split())
        case list() | tuple(), list() | tuple():
            return _describe_item_difference(expected, actual)
        case dict(), dict():
            return _describe_key_difference(expected, actual)
    return ""


def _get_compared_values(example: Example) -> tuple[object, object]:
    expected, actual = example.expected.strip(), example.trace.result.strip()
    if example.is_call or (NUMBER.fullmatch(expected) and "\n" not in actual):
        values = parse_literal(expected), parse_literal(actual)
        match values:
            case list(left), list(right) if sorted(map(repr, left)) == sorted(map(repr, right)):
                return values
        return find_first_difference(*values)
    return expected, actual


def find_wrong_word(example: Example) -> tuple[str, str] | None:
    """Return the expected and actual word of `example`, if exactly one word differs."""
    match _get_compared_values(example):
        case str(expected), str(actual) if (
            len(actual_words := actual.split()) == len(expected.split()) > 1
        ):
            differing_word_pairs = [
                pair
                for pair in zip(expected.split(), actual_words, strict=True)
                if pair[0] != pair[1]
            ]
            if (
                len(differing_word_pairs) == 1
                and actual_words.count(differing_word_pairs[0][1]) == 1
            ):
                return differing_word_pairs[0]
    return None


def _describe_position_difference(expected: Sequence[str], actual: Sequence[str]) -> str:
    pairs = enumerate(zip(expected, actual, strict=False))
    differing_indexes = [
        index for index, (expected_token, actual_token) in pairs if expected_token != actual_token
    ]
    if len(differing_indexes) != 1 or not len(expected) == len(actual) > 2:
        return ""
    index = differing_indexes[0]
    return render_phrase(
        "position-difference",
        number=index + 1,
        value=format_value(actual[index]),
        needed=format_value(expected[index]),
    )


def _describe_item_difference(expected: Sequence[object], actual: Sequence[object]) -> str:
    expected_items, actual_items = Counter(map(repr, expected)), Counter(map(repr, actual))
    missing_items, extra_items = expected_items - actual_items, actual_items - expected_items
    if missing_items and extra_items:
        return ""
    if item := next(iter(missing_items or extra_items), ""):
        return render_phrase(
            "item-missing" if missing_items else "item-extra", value=format_value(item)
        )
    return render_phrase("items-reordered") if expected != actual else ""


def _describe_key_difference(
    expected: Mapping[object, object], actual: Mapping[object, object]
) -> str:
    for key in {**expected, **actual}:
        key_text = format_value(repr(key))
        if key not in actual or key not in expected:
            return render_phrase("key-extra" if key in actual else "key-missing", key=key_text)
        if actual[key] != expected[key]:
            return render_phrase(
                "key-value",
                key=key_text,
                value=format_value(repr(actual[key])),
                needed=format_value(repr(expected[key])),
            )
    return ""


def _describe_type_mismatch(expected: object, actual: object) -> str:
    expected_type, actual_type = type(expected).__name__, type(actual).__name__
    type_names = {expected_type, actual_type}
    if (
        len(type_names) == 1
        or type_names <= set(NUMERIC_TYPES)
        or type_names & {"ellipsis", "NoneType"}
    ):
        return ""
    return render_phrase(
        "type-difference", actual=describe_type(actual_type), expected=describe_type(expected_type)
    )


def describe_common_difference(results: Sequence[Result]) -> str:
    """Describe how all of `results` differ from their expected values, without quoting any."""
    difference_categories = {_classify_result(result) for result in results}
    return (
        render_phrase(f"result-{min(difference_categories)}")
        if len(difference_categories) == 1 and min(difference_categories)
        else ""
    )


def _classify_result(result: Result) -> str:
    expected, actual = result.expected, result.actual
    if actual is None or (not result.case.is_call and not str(actual).strip()):
        return "empty"
    if is_reordering(result):
        return "reordered"
    if not result.case.is_call and all(
        NUMBER.fullmatch(str(text).strip()) for text in (expected, actual)
    ):
        expected, actual = float(str(expected)), float(str(actual))
    return _classify_difference(expected, actual)


def _classify_difference(expected: object, actual: object) -> str:
    match expected, actual:
        case bool(), _:
            return ""
        case (int() | float(), int() | float()) if expected != actual:
            return "too-big" if actual > expected else "too-small"
        case list() | tuple(), list() | tuple():
            expected_items, actual_items = Counter(map(repr, expected)), Counter(map(repr, actual))
            if actual_items < expected_items:
                return "missing-items"
            if actual_items > expected_items:
                return "extra-items"
    return ""
