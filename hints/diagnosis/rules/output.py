"""Differences between the printed output and the expected output."""

import ast
import re
from collections.abc import Callable
from itertools import zip_longest

from hints.diagnosis.answer_diff import NUMBER, extract_numbers, mask_numbers
from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Repair
from hints.diagnosis.program import (
    find_calls,
    get_callee_name,
    get_string_literals,
    has_node,
)
from hints.diagnosis.repairs import (
    replace_fields,
    replace_node,
)
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.text_diff import classify_text_difference

MAX_LINE_LENGTH = 200


def find_responsible_print(evidence: Evidence) -> ast.AST | None:
    """Return the `print` call whose literals match the first incorrect output line."""
    expected, actual = evidence.get_wrong_outputs()[0]
    line_pairs = zip(actual.splitlines(), [*expected.splitlines(), ""], strict=False)
    first_wrong_line = next(
        (
            actual_line
            for actual_line, expected_line in line_pairs
            if actual_line.rstrip() != expected_line.rstrip()
        ),
        "",
    )[:MAX_LINE_LENGTH]
    literal_lengths_by_call = {
        call: sum(map(len, get_string_literals(call)))
        for call in evidence.find_prints()
        if all(text.strip() in first_wrong_line for text in get_string_literals(call))
    }
    best_calls = [
        call
        for call, literal_length in literal_lengths_by_call.items()
        if literal_length == max(literal_lengths_by_call.values())
    ]
    return best_calls[0] if len(best_calls) == 1 else evidence.find_sole_result_node()


def _is_equal_under(evidence: Evidence, normalize: Callable[[str], object]) -> bool:
    """Return whether every wrong output equals its expected output after `normalize`."""
    outputs = evidence.get_wrong_outputs()
    return bool(outputs) and all(
        normalize(expected) == normalize(actual) for expected, actual in outputs
    )


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


@register_detector
def detect_wrong_spacing(evidence: Evidence) -> Findings:
    if not _is_equal_under(evidence, _remove_whitespace):
        return
    call = find_responsible_print(evidence)
    options = {"sep": ("", " ", "\n"), "end": ("", " ", "\n")}
    repairs = [
        replace_fields(
            call,
            keywords=[
                *(keyword for keyword in call.keywords if keyword.arg != name),
                ast.keyword(name, ast.Constant(value)),
            ],
        )
        for name, values in options.items()
        for value in values
        if isinstance(call, ast.Call)
    ]
    if not _is_equal_under(evidence, lambda text: len(text.rstrip().splitlines())):
        yield create_finding("output-spacing.line-breaks", call, *repairs)
    elif (
        isinstance(call, ast.Call)
        and len(call.args) > 1
        and not call.keywords
        and all(
            actual.count(" ") > expected.count(" ")
            for expected, actual in evidence.get_wrong_outputs()
        )
    ):
        yield create_finding("output-spacing.commas", call, *repairs)
    else:
        yield create_finding(
            "output-spacing.spaces",
            call,
            *repairs,
            topics=["string-building"] * bool(call and has_node(call, ast.Add)),
        )


@register_detector
def detect_wrong_formatting(evidence: Evidence) -> Findings:
    if not evidence.get_wrong_outputs() or _is_equal_under(evidence, _remove_whitespace):
        return
    call = find_responsible_print(evidence)
    case_methods = ("upper", "lower", "title", "capitalize")
    if _is_equal_under(evidence, str.lower):
        uses_case_method = bool(
            evidence.solution and find_calls(evidence.solution.tree, *case_methods)
        )
        nodes = [*find_calls(evidence.program.tree, *case_methods), call]
        yield create_finding(
            "output-wording.capitals", nodes[0], topics=["string-methods"] * uses_case_method
        )
    elif all(
        "[" not in expected and {line[:1] for line in actual.splitlines()} == {"["}
        for expected, actual in evidence.get_wrong_outputs()
    ):
        repairs = [
            replace_node(call, t"print(*{argument}, sep={repr(separator)})")
            for separator in (" ", "", "\n")
            if isinstance(call, ast.Call)
            for argument in call.args
        ]
        yield create_finding(
            "output-wording.list", call, *repairs, topics=["print", "string-building"]
        )
    elif _is_equal_under(evidence, lambda text: re.findall(r"\w+", text)) and _is_equal_under(
        evidence, extract_numbers
    ):
        yield create_finding("output-wording.punctuation", call)


@register_detector
def detect_wrong_number_format(evidence: Evidence) -> Findings:
    if not _is_equal_under(evidence, mask_numbers) or _is_equal_under(evidence, str.split):
        return
    output_pairs = evidence.get_wrong_outputs()
    number_pairs = [
        pair
        for expected, actual in output_pairs
        for pair in zip(extract_numbers(expected), extract_numbers(actual), strict=False)
    ]
    expects_decimals, prints_decimals = (
        any(re.search(r"\d\.\d", text) for text in texts)
        for texts in zip(*output_pairs, strict=True)
    )
    if (
        not number_pairs
        or any(abs(expected - actual) >= 1 for expected, actual in number_pairs)
        or not (expects_decimals or prints_decimals)
    ):
        return
    if not expects_decimals:
        for node in evidence.find_divisions():
            if isinstance(node.op, ast.Div):
                yield create_finding(
                    "number-format.division",
                    node,
                    replace_fields(node, op=ast.FloorDiv()),
                    topics=["division", "types"],
                    code=node,
                )
        for call in evidence.find_calls("float"):
            yield create_finding(
                "number-format.float", call, replace_node(call.func, t"int"), topics=["types"]
            )
    rounding_calls = evidence.find_calls("round")
    yield create_finding(
        "number-format.decimals",
        rounding_calls[-1] if rounding_calls else find_responsible_print(evidence),
    )


def get_unexpected_prints(evidence: Evidence) -> list[ast.Expr]:
    """Return the `print` statements with a literal that is printed but never expected."""
    expected_text = "\n".join(str(result.expected) for result in evidence.results).lower()
    actual_text = "\n".join(actual for _, actual in evidence.get_wrong_outputs())
    return [
        statement
        for statement in evidence.find_nodes(ast.Expr)
        if get_callee_name(statement.value) == "print" and not find_calls(statement, "input")
        if any(
            text.strip() in actual_text and text.strip().lower() not in expected_text
            for text in get_string_literals(statement)
        )
    ]


@register_detector
def detect_wrong_words_around_numbers(evidence: Evidence) -> Findings:
    if evidence.passes or not _is_equal_under(
        evidence, lambda text: list(map(extract_numbers, text.strip().splitlines()))
    ):
        return
    expected, actual = evidence.get_wrong_outputs()[0]
    print_statements = get_unexpected_prints(evidence)
    if (
        not (print_statements and extract_numbers(expected))
        or classify_text_difference(expected[:MAX_LINE_LENGTH], actual[:MAX_LINE_LENGTH]) != "words"
    ):
        return
    repair: Repair = ()
    for statement in print_statements:
        literals = get_string_literals(statement)
        non_literal_arguments = [
            node
            for node in getattr(statement.value, "args", [])
            if not isinstance(node, ast.Constant)
        ]
        for expected_line, actual_line in zip(
            expected.splitlines(), actual.splitlines(), strict=False
        ):
            segments = NUMBER.split(expected_line)
            if (
                all(text.strip() in actual_line for text in literals)
                and len(segments) == len(non_literal_arguments) + 1
                and not any(map(get_string_literals, non_literal_arguments))
            ):
                arguments = ast.List(
                    [
                        node
                        for segment, value in zip_longest(segments, non_literal_arguments)
                        for node in (ast.Constant(segment), value)
                        if node
                    ]
                )
                repair += replace_node(statement, t"print(*{arguments}, sep='')")
                break
    yield create_finding("output-wording.around-numbers", print_statements[0], repair)
