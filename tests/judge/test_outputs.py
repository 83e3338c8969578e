import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge import Difference, find_output_difference

words = st.text("abé09.-", min_size=1, max_size=4)
line_lists = st.lists(st.lists(words, max_size=3).map(" ".join), min_size=1, max_size=6)
padding = st.text(" \t", max_size=2)
line_ends = st.sampled_from(["\n", "\r\n"])


@given(
    line_lists, padding, line_ends, st.integers(0, 3), st.sampled_from(["lines", "tokens", "float"])
)
def test_comparison_ignores_line_endings_and_trailing_whitespace(
    lines, whitespace, line_ending, blank_count, comparison
):
    separator = whitespace + line_ending
    padded_output = separator.join(lines) + separator * blank_count
    assert find_output_difference("\n".join(lines) + "\n", padded_output, comparison) is None
    assert find_output_difference(padded_output, "\n".join(lines), comparison) is None


@given(line_lists, st.data(), st.sampled_from(["lines", "exact", "tokens", "float"]))
def test_changed_line_is_reported(lines, data, comparison):
    index = data.draw(st.integers(0, len(lines) - 1))
    changed_lines = [*lines[:index], lines[index] + "!", *lines[index + 1 :]]
    assert (
        find_output_difference("\n".join(lines), "\n".join(changed_lines), comparison).line
        == index + 1
    )


@given(st.floats(-1e12, 1e12))
def test_float_comparison_applies_tolerance(number):
    scale = max(abs(number), 1)
    assert find_output_difference(repr(number), repr(number + scale * 5e-7), "float") is None
    assert find_output_difference(repr(number), repr(number + scale * 5e-6), "float") is not None


@pytest.mark.parametrize("actual", ["nan", "inf", "1e999", "1_0", "", "10 10", "1" * 50_000 + "x"])
def test_float_comparison_rejects_malformed_numbers(actual):
    assert find_output_difference("10.0", actual, "float") is not None


@pytest.mark.parametrize(
    ("expected", "actual", "comparison", "difference"),
    [
        ("a\nb\n", "a\n", "lines", Difference(2, "b", None)),
        ("a\n", "a\n\nb", "lines", Difference(3, None, "b")),
        ("a", " a", "lines", Difference(1, "a", " a")),
        ("a\n", "a", "exact", Difference(1, "a\n", "a")),
        ("a\r\n", "a\n", "exact", None),
        ("1 2\n3", "1\n2   3", "tokens", None),
        ("1.0", "1", "tokens", Difference(1, "1.0", "1")),
    ],
)
def test_difference_contains_expected_and_actual_text(expected, actual, comparison, difference):
    assert find_output_difference(expected, actual, comparison) == difference


def test_long_line_is_truncated_around_difference():
    difference = find_output_difference("x" * 900 + "a" + "x" * 900, "x" * 900 + "b" + "x" * 900)
    assert "xax" in difference.expected
    assert "xbx" in difference.actual
    assert len(difference.actual) < 210
