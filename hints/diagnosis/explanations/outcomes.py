"""Sentences that compare the program's result on an example with the expected result."""

import ast
import re
from collections.abc import Sequence
from itertools import takewhile, zip_longest

from hints.diagnosis.catalogue import render_phrase
from hints.diagnosis.evidence import split_call_case
from hints.diagnosis.observations import Example
from hints.diagnosis.program import parse_literal
from hints.diagnosis.type_inference import describe_type

MAX_VALUE_LENGTH = 90
MAX_INPUT_LINES = 5
CONTEXT_LENGTH = 24


def format_value(text: str) -> str:
    """Return `text` on one line, truncated and safe to enclose in backticks."""
    text = re.sub(" at 0x[0-9a-f]+>", ">", text).replace("`", "'").replace("\n", "\\n")
    return text if len(text) <= MAX_VALUE_LENGTH else f"{text[: MAX_VALUE_LENGTH - 3]}..."


def join_phrases(phrases: Sequence[str]) -> str:
    if len(phrases) < 2:
        return "".join(phrases)
    return render_phrase("and", first=", ".join(phrases[:-1]), last=phrases[-1])


def join_sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def describe_outcome(example: Example) -> str:
    trace, input_phrase = example.trace, _describe_input(example)
    if trace.error == "timeout":
        return render_phrase("outcome-timeout", input=input_phrase)
    if trace.error:
        error_type = format_value(trace.error.partition(":")[0])
        phrase_id = "outcome-crash" if trace.error_line else "outcome-call-crash"
        return render_phrase(phrase_id, input=input_phrase, error=error_type, line=trace.error_line)
    if example.is_call:
        return _describe_return(example, input_phrase)
    return _describe_output(example, input_phrase)


def _describe_input(example: Example) -> str:
    if example.is_call:
        call, names = split_call_case(example.input)
        if call and names:
            arguments = [
                node.value if isinstance(node, ast.NamedExpr) else node for node in call.args
            ]
            code = ast.unparse(ast.Call(call.func, arguments, call.keywords))
        else:
            code = example.input.strip()
        return render_phrase("input-call", code=format_value(code))
    lines = example.input.rstrip("\n").split("\n")
    if not example.input:
        return render_phrase("input-none")
    if len(lines) > MAX_INPUT_LINES or len(example.input) > MAX_VALUE_LENGTH:
        return render_phrase("input-long", first=format_value(lines[0]))
    return render_phrase(
        "input-line" if len(lines) == 1 else "input-lines", lines=_format_lines(lines)
    )


def _format_lines(lines: Sequence[str]) -> str:
    return join_phrases(
        [
            f"`{format_value(line)}`" if line.strip() else render_phrase("empty-line")
            for line in lines
        ]
    )


def _describe_return(example: Example, input_phrase: str) -> str:
    expected_text, actual_text = example.expected.strip(), example.trace.result
    expected, actual = parse_literal(expected_text), parse_literal(actual_text)
    phrase_id = "outcome-return"
    if (
        split_call_case(example.input)[1]
        and isinstance(expected, list | tuple)
        and isinstance(actual, list | tuple)
    ):
        pairs = enumerate(zip(expected, actual, strict=False))
        index, (expected, actual) = next(
            ((index, pair) for index, pair in pairs if pair[0] != pair[1]), (0, (expected, actual))
        )
        expected_text, actual_text = repr(expected), repr(actual)
        phrase_id = "outcome-side-effect" if index else phrase_id
    if max(len(expected_text), len(actual_text)) > MAX_VALUE_LENGTH:
        expected_text, actual_text = _trim_common_prefix(expected_text, actual_text)
    return render_phrase(
        phrase_id,
        input=input_phrase,
        type=describe_type(type(actual).__name__),
        actual=format_value(actual_text),
        expected=format_value(expected_text),
    )


def _describe_output(example: Example, input_phrase: str) -> str:
    expected, actual = (
        example.expected.rstrip().splitlines(),
        example.trace.result.rstrip().splitlines(),
    )
    is_short = all(
        len(lines) <= 3 and sum(map(len, lines)) <= MAX_VALUE_LENGTH for lines in (expected, actual)
    )
    pairs = enumerate(zip_longest(expected, actual))
    index, (expected_line, actual_line) = next(
        (
            (index, pair)
            for index, pair in pairs
            if None in pair or pair[0].rstrip() != pair[1].rstrip()
        ),
        (0, (example.expected, example.trace.result)),
    )
    if is_short and expected != actual:
        return render_phrase(
            "outcome-output",
            input=input_phrase,
            actual=_format_output(actual),
            expected=_format_output(expected),
        )
    if actual_line is None:
        return render_phrase(
            "outcome-missing-line",
            input=input_phrase,
            number=index + 1,
            expected=_format_lines([expected_line]),
        )
    if expected_line is None:
        return render_phrase(
            "outcome-extra-line",
            input=input_phrase,
            number=index + 1,
            actual=_format_lines([actual_line]),
        )
    is_long = max(len(expected_line), len(actual_line)) > MAX_VALUE_LENGTH
    expected_text, actual_text = (
        _trim_common_prefix(expected_line, actual_line) if is_long else (expected_line, actual_line)
    )
    return render_phrase(
        "outcome-output-line",
        input=input_phrase,
        number=index + 1,
        actual=_format_lines([actual_text]),
        expected=_format_lines([expected_text]),
    )


def _format_output(lines: Sequence[str]) -> str:
    if len(lines) > 1:
        return render_phrase("output-lines", lines=_format_lines(lines))
    return _format_lines(lines) or render_phrase("output-nothing")


def _get_common_prefix_length(left: str, right: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(left, right, strict=False))))


def _trim_common_prefix(left: str, right: str) -> tuple[str, str]:
    start = _get_common_prefix_length(left, right) - CONTEXT_LENGTH
    return (f"...{left[start:]}", f"...{right[start:]}") if start > 0 else (left, right)
