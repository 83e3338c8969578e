"""Converts verdicts and run outcomes to student feedback, excluding hidden cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from challenge.web.templatetags.hintwise import truncate_text
from judge import Case, Error, Kind, Outcome, Verdict, for_student

HEADLINES: dict[Kind, str] = {
    "passed": "Passed. Well done!",
    "wrong-answer": "Not quite: the answer is different",
    "syntax-error": "Python could not read your program",
    "runtime-error": "Your program stopped with an error",
    "time-limit": "Your program took too long",
    "memory-limit": "Your program used too much memory",
    "output-limit": "Your program wrote too much",
    "forbidden": "Your program uses something that this question rules out",
}
MAX_COMPARED_LINES = 30
MAX_COMPARED_LENGTH = 4000
MAX_HIGHLIGHTED_LINE_LENGTH = 300

Segments = list[tuple[str, bool]]
"""A line's segments, as (text, differs from the other line) pairs."""


@dataclass(frozen=True)
class ComparedLine:
    number: int
    expected: Segments | None
    actual: Segments | None


@dataclass(frozen=True)
class Traceback:
    error: Error
    lines: list[tuple[int, str, str]]
    """The line number, function name and source text of each frame in the student's code."""


@dataclass(frozen=True)
class Feedback:
    headline: str
    verdict: Verdict
    failure: Outcome | None
    sample: Case | None
    compared_lines: list[ComparedLine]
    traceback: Traceback | None


@dataclass(frozen=True)
class RunFeedback:
    headline: str
    outcome: Outcome
    traceback: Traceback | None


def describe_verdict(full_verdict: Verdict, code: str, cases: Sequence[Case]) -> Feedback:
    verdict = for_student(full_verdict)
    failure = next((outcome for outcome in verdict.outcomes if outcome.kind != "passed"), None)
    samples_by_name = {case.name: case for case in cases if case.is_sample}
    sample = samples_by_name.get(failure.case) if failure else None
    compared_lines = (
        _compare_outcome(sample, failure) if failure and sample and not failure.error else []
    )
    traceback = _build_traceback(failure.error if failure else verdict.error, code)
    return Feedback(HEADLINES[verdict.kind], verdict, failure, sample, compared_lines, traceback)


def describe_run(outcome: Outcome, code: str) -> RunFeedback:
    headline = "Your program ran" if outcome.kind == "passed" else HEADLINES[outcome.kind]
    return RunFeedback(headline, outcome, _build_traceback(outcome.error, code))


def _build_traceback(error: Error | None, code: str) -> Traceback | None:
    if error is None:
        return None
    source_lines = dict(enumerate(code.split("\n"), 1))
    # Deduplicate the frames, which unbounded recursion repeats.
    frames = dict.fromkeys(reversed(error.frames))
    lines = [
        (frame.line, frame.function, source_lines.get(frame.line, "").strip()) for frame in frames
    ]
    return Traceback(error, lines[::-1])


def _compare_outcome(case: Case, outcome: Outcome) -> list[ComparedLine]:
    difference = outcome.difference
    if difference and (outcome.shortened or len(case.expected) > MAX_COMPARED_LENGTH):
        # The stored output may end before the difference, which the judge records separately.
        return [_compare_line(difference.line, difference.expected, difference.actual)]
    actual = (outcome.value or "") if case.is_call else outcome.output
    expected = truncate_text(case.expected.rstrip(), MAX_COMPARED_LENGTH)
    return compare_texts(expected, actual, difference.line if difference else 1)


def compare_texts(expected: str, actual: str, central_line: int = 1) -> list[ComparedLine]:
    line_pairs = list(zip_longest(expected.rstrip().splitlines(), actual.rstrip().splitlines()))
    start_index = max(central_line - MAX_COMPARED_LINES // 2, 0)
    numbered_pairs = enumerate(
        line_pairs[start_index : start_index + MAX_COMPARED_LINES], start_index + 1
    )
    return [_compare_line(line_number, *pair) for line_number, pair in numbered_pairs]


def _compare_line(line_number: int, expected: str | None, actual: str | None) -> ComparedLine:
    return ComparedLine(
        line_number,
        _highlight_differences(expected, actual),
        _highlight_differences(actual, expected),
    )


def _highlight_differences(line: str | None, other_line: str | None) -> Segments | None:
    if line is None:
        return None
    if other_line is not None and line.rstrip() == other_line.rstrip():
        return [(line, False)]
    if other_line is None or max(len(line), len(other_line)) > MAX_HIGHLIGHTED_LINE_LENGTH:
        return [(line, True)]
    matcher = SequenceMatcher(None, line, other_line, autojunk=False)
    # Highlight the whole line if the lines are dissimilar: partial matches would be noise.
    if matcher.ratio() < 0.6:
        return [(line, True)]
    return [
        (line[start:end], tag != "equal")
        for tag, start, end, _, _ in matcher.get_opcodes()
        if end > start
    ]
