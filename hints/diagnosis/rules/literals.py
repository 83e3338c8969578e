"""String literals whose contents are wrong."""

import ast
import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from hints.diagnosis.answer_diff import find_first_difference
from hints.diagnosis.catalogue import create_finding, render_phrase
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Repair
from hints.diagnosis.program import (
    find_nodes,
    get_callee_name,
    get_loaded_names,
    get_names,
    get_string_literals,
    has_node,
    parse_program,
)
from hints.diagnosis.repairs import replace_fields, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.text_diff import align_literals, describe_text_difference
from hints.diagnosis.type_inference import NUMERIC_TYPES, infer_type

MAX_ALIGNED_RESULTS = 3


def _find_string_literals(evidence: Evidence) -> Iterator[tuple[ast.Constant, str]]:
    """Yield each string literal that can reach the result: not prompts, docstrings or formats."""
    parents = evidence.program.parents
    for node in evidence.find_nodes(ast.Constant):
        parent = parents[node]
        is_format_spec = isinstance(parents.get(parent), ast.FormattedValue) and isinstance(
            parent, ast.JoinedStr
        )
        if (
            isinstance(node.value, str)
            and not is_format_spec
            and not isinstance(parent, ast.Expr | ast.Compare)
            and get_callee_name(parent) not in ("input", "open", "split")
        ):
            yield node, node.value


@register_detector
def detect_wrong_literal_text(evidence: Evidence) -> Findings:
    """Yield findings for the literals at which the actual and expected text differ."""
    literals = dict(_find_string_literals(evidence))
    replacements: dict[ast.Constant, str] = {}
    difference_descriptions: dict[ast.Constant, str] = {}
    expected_texts = [str(result.expected) for result in evidence.all_results]
    for result in evidence.wrong_answers[:MAX_ALIGNED_RESULTS]:
        expected, actual = find_first_difference(result.expected, result.actual)
        if not (isinstance(expected, str) and isinstance(actual, str)):
            continue
        if not result.case.is_call:
            expected, actual = expected.rstrip(), actual.rstrip()
        aligned_texts = align_literals(literals, expected, actual)
        for node, text in aligned_texts.items():
            # A complete answer that is correct for another case indicates a wrong branch.
            if "{" not in literals[node] and not any(
                literals[node] == other_text.strip() for other_text in expected_texts
            ):
                replacements.setdefault(node, text)
                old_text = _get_merged_text(literals, aligned_texts, node)
                # The alignment can move repeated characters between neighbouring literals.
                is_shifted = expected.lower() == actual.lower() and len(text) != len(old_text)
                difference_descriptions.setdefault(
                    node,
                    render_phrase("difference-capitals-whole")
                    if is_shifted
                    else describe_text_difference(text, old_text),
                )
    if replacements:
        node = next(iter(replacements))
        yield create_finding(
            "wrong-text.literal"
            if evidence.wrong_answers[0].case.is_call
            else "output-wording.literal",
            node,
            _replace_literals(evidence, replacements),
            _replace_literals(evidence, {node: replacements[node]})
            if len(replacements) > 1
            else (),
            text=node,
            difference=difference_descriptions[node],
        )


def _get_merged_text(
    literals: Mapping[ast.Constant, str],
    aligned_texts: Mapping[ast.Constant, str],
    node: ast.Constant,
) -> str:
    """Return the text that `aligned_texts[node]` replaces, with adjacent literals merged."""
    following_nodes = list(aligned_texts)[list(aligned_texts).index(node) + 1 :]
    merged_nodes = {
        node,
        *takewhile(lambda other_node: not aligned_texts[other_node], following_nodes),
    }
    return "".join(text for literal, text in literals.items() if literal in merged_nodes)


def _replace_literals(evidence: Evidence, texts: Mapping[ast.Constant, str]) -> Repair:
    """Replace the literals in `texts`, with a single edit for all the pieces of one f-string."""
    new_nodes: dict[ast.AST, ast.Constant] = {
        node: ast.Constant(text) for node, text in texts.items()
    }
    repair: Repair = ()
    for parent in dict.fromkeys(evidence.program.parents[node] for node in texts):
        if isinstance(parent, ast.JoinedStr):
            repair += replace_fields(
                parent, values=[new_nodes.pop(value, value) for value in parent.values]
            )
    return repair + tuple(
        edit for node, new_node in new_nodes.items() for edit in replace_node(node, new_node)
    )


@register_detector
def detect_missing_separator(evidence: Evidence) -> Findings:
    differing_value_pairs = [
        find_first_difference(result.expected, result.actual) for result in evidence.wrong_answers
    ]
    if not any(
        isinstance(expected, str)
        and isinstance(actual, str)
        and expected != actual
        and expected.replace(" ", "") == actual
        for expected, actual in differing_value_pairs
    ):
        return
    for node in evidence.find_nodes(ast.JoinedStr, ast.BinOp):
        match node:
            case ast.JoinedStr(
                values=[ast.FormattedValue() as left, ast.FormattedValue() as right]
            ):
                repair = replace_fields(node, values=[left, ast.Constant(" "), right])
                yield create_finding(
                    "wrong-joining.no-separator", node, repair, left=left.value, right=right.value
                )
            case ast.BinOp(left_operand, ast.Add(), right_operand) if (
                not get_string_literals(node) and infer_type(evidence, node) not in NUMERIC_TYPES
            ):
                repair = replace_node(node, t"{left_operand} + ' ' + {right_operand}")
                yield create_finding(
                    "wrong-joining.no-separator",
                    node,
                    repair,
                    left=left_operand,
                    right=right_operand,
                )


@register_detector
def detect_missing_f_prefix(evidence: Evidence) -> Findings:
    if any(
        "{" in str(result.actual) and "{" not in str(result.expected)
        for result in evidence.wrong_answers
    ):
        for node, text in _find_string_literals(evidence):
            if any(f"{{{name}" in text for name in evidence.program.bindings):
                yield create_finding(
                    "unfilled-braces.plain-string",
                    node,
                    replace_node(node, t"f{repr(text)}"),
                    text=node,
                )


@register_detector
def detect_template_string(evidence: Evidence) -> Findings:
    is_printed = any(
        "Template(" in f"{result.outcome.value} {result.outcome.output}"
        for result in evidence.wrong_answers
    )
    is_expected = evidence.solution and has_node(evidence.solution.tree, ast.TemplateStr)
    if not is_expected and (is_printed or any(evidence.iter_crashes(pattern="Template"))):
        for node in find_nodes(evidence.program.tree, ast.TemplateStr):
            yield create_finding(
                "template-for-text.t-string", node, replace_node(node, t"f{ast.unparse(node)[1:]}")
            )


@register_detector
def detect_quoted_variable(evidence: Evidence) -> Findings:
    program = evidence.program
    reference_literals = (
        set(get_string_literals(evidence.solution.tree)) if evidence.solution else set()
    )
    expected_words = set(
        re.findall(
            r"\w+", " ".join(str(result.expected) for result in evidence.results[:8]).lower()
        )
    )
    for node in evidence.find_nodes(ast.Constant) if evidence.failures else ():
        parent = program.parents[node]
        if (
            not isinstance(node.value, str)
            or node.value in reference_literals
            or isinstance(parent, ast.Expr)
            or get_callee_name(parent) in ("input", "open")
        ):
            continue
        # The literal must be valid code that reads only the program's own variables.
        parsed_literal = parse_program(node.value.strip())
        names = get_names(parsed_literal.tree) if parsed_literal else set()
        is_printed = get_callee_name(program.find_enclosing(node, ast.Call)) == "print"
        if (
            names
            and names <= program.bindings.keys()
            and not isinstance(parent, ast.JoinedStr | ast.TemplateStr)
        ):
            if is_printed and (
                set(map(str.lower, names)) <= expected_words
                or names <= get_names(program.get_statement(node))
            ):
                continue
            rule_id = "quoted-variable.printed" if is_printed else "quoted-name.literal"
            yield create_finding(
                rule_id,
                node,
                replace_node(node, t"{node.value.strip()}"),
                text=node,
                name=min(names),
            )
        elif is_printed and "{" not in node.value:
            for name in re.findall(r"\w\w+", node.value):
                if (
                    name in program.bindings
                    and name.lower() not in expected_words
                    and name not in get_loaded_names(program.tree)
                ):
                    repair = replace_node(node, t"f{repr(node.value.replace(name, f'{{{name}}}'))}")
                    yield create_finding(
                        "quoted-variable.printed", node, repair, text=node, name=name
                    )


@register_detector
def detect_forward_slash_newline(evidence: Evidence) -> Findings:
    if any(
        "/n" in str(result.actual) and "/n" not in str(result.expected)
        for result in evidence.wrong_answers
    ):
        for node, text in _find_string_literals(evidence):
            if "/n" in text:
                yield create_finding(
                    "wrong-slash.newline",
                    node,
                    replace_node(node, ast.Constant(text.replace("/n", "\n"))),
                )
