"""Return values of the wrong type."""

import ast
import re

from hints.diagnosis.answer_diff import find_first_difference
from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Repair
from hints.diagnosis.program import (
    get_callee_name,
    has_node,
)
from hints.diagnosis.repairs import replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import (
    NUMERIC_TYPES,
    SCALAR_TYPES,
    TYPE_TOPICS,
    describe_type,
    infer_type,
)


def find_return_of_type(evidence: Evidence, type_name: str) -> ast.AST | None:
    for statement in evidence.find_returns():
        if statement.value and infer_type(evidence, statement.value) == type_name:
            return statement
    return evidence.find_sole_result_node()


def wrap_return_value(node: ast.AST | None, function_name: str) -> Repair:
    if isinstance(node, ast.Return) and node.value:
        return replace_node(node.value, t"{function_name}({node.value})")
    return ()


@register_detector
def detect_quoted_value(evidence: Evidence) -> Findings:
    for result in evidence.get_wrong_returns():
        if (
            isinstance(result.actual, str)
            and result.actual.lower() == repr(result.expected).lower()
        ):
            repair: Repair = ()
            for statement in evidence.find_returns():
                match statement.value:
                    case ast.Constant(value=str(text)):
                        repair += replace_node(statement.value, t"{text.capitalize()}")
                    case ast.Call(func=ast.Name(id="str"), args=[value]):
                        repair += replace_node(statement.value, value)
            topics = ["booleans"] * isinstance(result.expected, bool)
            yield create_finding(
                "quoted-value.text", find_return_of_type(evidence, "str"), repair, topics=topics
            )


@register_detector
def detect_comma_joined_text(evidence: Evidence) -> Findings:
    if any(has_node(root, ast.Tuple) for root in evidence.suspect_roots) and any(
        isinstance(actual, tuple) and isinstance(expected, str)
        for expected, actual in (
            find_first_difference(result.expected, result.actual)
            for result in evidence.get_wrong_returns()
        )
    ):
        for node in evidence.find_nodes(ast.Tuple):
            if (
                len(node.elts) > 1
                and isinstance(node.ctx, ast.Load)
                and isinstance(evidence.program.parents[node], ast.Return | ast.Assign | ast.Call)
            ):
                repairs = [
                    replace_node(node, t"{separator}.join(map(str, {node}))")
                    for separator in ("' '", "''")
                ]
                yield create_finding(
                    "wrong-type-returned.commas",
                    node,
                    *repairs,
                    topics=["string-building", "tuples"],
                )


@register_detector
def detect_wrong_return_type(evidence: Evidence) -> Findings:
    for result in evidence.get_wrong_returns():
        expected_type, actual_type = type(result.expected).__name__, type(result.actual).__name__
        value_repr = result.outcome.value or ""
        if value_repr.startswith("range("):
            actual_type = "range"
        if actual_type == "ellipsis" and re.match(
            r"<(generator|map|filter|zip|\w*reverse\w*) object", value_repr
        ):
            node = evidence.find_computed_result_node()
            topic = "comprehensions" if evidence.find_nodes(ast.GeneratorExp) else "builtins"
            yield create_finding(
                "wrong-type-returned.iterator",
                node,
                wrap_return_value(node, expected_type),
                topics=[topic, "lists"],
            )
        type_names = {expected_type, actual_type}
        if (
            len(type_names) == 1
            or type_names <= set(NUMERIC_TYPES)
            or type_names & {"NoneType", "ellipsis"}
        ):
            continue
        node = find_return_of_type(evidence, actual_type)
        topics = []
        if type_names <= {"list", "tuple", "set"}:
            topics = [TYPE_TOPICS[actual_type], TYPE_TOPICS[expected_type]]
        elif result.has_empty_input and evidence.fails_only_when_empty:
            topics = ["edge-cases"]
        elif expected_type == "str" and actual_type in ("list", "tuple", "range"):
            topics = ["string-building", "types"]
        elif str(result.actual) == result.expected or (
            isinstance(node, ast.Return) and get_callee_name(node.value) in SCALAR_TYPES
        ):
            topics = ["types"]
        yield create_finding(
            "wrong-type-returned.type",
            node,
            wrap_return_value(node, expected_type),
            topics=topics,
            actual_type=describe_type(actual_type),
            expected_type=describe_type(expected_type),
        )
