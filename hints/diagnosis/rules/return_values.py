"""Differences between a function's return value and the expected value."""

import ast

from hints.diagnosis.answer_diff import differs_only_in_length, split_items
from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    LOOPS,
    find_calls,
    get_callee_name,
    get_names,
    get_parameter_names,
)
from hints.diagnosis.repairs import replace_fields, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.rules.return_types import find_return_of_type, wrap_return_value
from hints.diagnosis.type_inference import (
    TYPE_TOPICS,
    describe_type,
    infer_type,
)


@register_detector
def detect_returned_parameter(evidence: Evidence) -> Findings:
    if not (evidence.function and evidence.get_wrong_returns()):
        return
    appended_list_names = {
        name for call in evidence.find_calls("append") for name in get_names(call.func)
    }
    for statement in evidence.find_returns()[-1:]:
        value = statement.value
        if isinstance(value, ast.Name) and value.id in get_parameter_names(evidence.function):
            for name in sorted(appended_list_names - {value.id}):
                if sum(node.id == name for node in evidence.find_nodes(ast.Name)) == 2:
                    yield create_finding(
                        "returns-input.parameter",
                        statement,
                        replace_node(value, t"{name}"),
                        name=name,
                        returned=value,
                    )


@register_detector
def detect_unfilled_result(evidence: Evidence) -> Findings:
    for statement in evidence.find_returns()[-1:] if evidence.get_wrong_returns() else ():
        if isinstance(name_node := statement.value, ast.Name):
            initial_values = [
                ast.unparse(assignment.value)
                for assignment in evidence.program.get_assignments(name_node)
            ]
            use_count = sum(node.id == name_node.id for node in evidence.find_nodes(ast.Name))
            if use_count == 2 and initial_values in (["[]"], ["{}"], ["''"], ["set()"]):
                yield create_finding(
                    "missing-statement.never-filled",
                    statement,
                    topics=["accumulators"],
                    name=name_node,
                )


@register_detector
def detect_wrong_nesting(evidence: Evidence) -> Findings:
    for result in evidence.get_wrong_returns():
        match result.expected, result.actual:
            case [expected, *_], [actual, *_] if isinstance(expected, list | tuple) != isinstance(
                actual, list | tuple
            ):
                augmented_assignments = [
                    node
                    for node in evidence.find_nodes(ast.AugAssign)
                    if infer_type(evidence, node.target) in TYPE_TOPICS
                ]
                append_nodes: list[ast.AST] = [
                    *evidence.find_calls("append", "extend"),
                    *augmented_assignments,
                ]
                node = append_nodes[-1] if append_nodes else evidence.find_sole_result_node()
                repairs = []
                if isinstance(node, ast.Call):
                    method_name = "extend" if get_callee_name(node) == "append" else "append"
                    repairs.append(replace_fields(node.func, attr=method_name))
                elif isinstance(node, ast.AugAssign):
                    repairs.append(replace_node(node.value, t"[{node.value}]"))
                is_partial_tuple = isinstance(expected, tuple) and len(result.expected) == len(
                    result.actual
                )
                yield create_finding(
                    "nested-result.item-type",
                    node,
                    *repairs,
                    topics=["tuples"] * is_partial_tuple if append_nodes else ["return-values"],
                    actual_type=describe_type(type(actual).__name__),
                    expected_type=describe_type(type(expected).__name__),
                )


@register_detector
def detect_rounding_difference(evidence: Evidence) -> Findings:
    return_value_pairs = [
        (result.expected, result.actual) for result in evidence.get_wrong_returns()
    ]
    if return_value_pairs and all(
        isinstance(expected, int | float)
        and isinstance(actual, int | float)
        and max(abs(expected), abs(actual)) < 1e15
        and abs(expected - actual) < 1
        for expected, actual in return_value_pairs
    ):
        divisions = evidence.find_divisions()
        node = divisions[-1] if divisions else evidence.find_sole_result_node()
        yield create_finding(
            "nearly-right-number.close", node, topics=["division"] * bool(divisions)
        )


@register_detector
def detect_wrong_collection_type(evidence: Evidence) -> Findings:
    results = [result for result in evidence.get_wrong_returns() if not result.has_empty_input]
    if not results or any(
        split_items(result.expected) != split_items(result.actual) for result in results
    ):
        return
    actual_type, expected_type = (
        type(results[0].actual).__name__,
        type(results[0].expected).__name__,
    )
    if {actual_type, expected_type} == {"list", "tuple"}:
        node = find_return_of_type(evidence, actual_type)
        repair = wrap_return_value(node, expected_type)
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Name):
            node = next(iter(evidence.program.get_assignments(node.value)), node)
        yield create_finding(
            "wrong-collection.type",
            node,
            repair,
            topics=[TYPE_TOPICS[actual_type], "tuples"],
            actual_type=describe_type(actual_type),
            expected_type=describe_type(expected_type),
        )


@register_detector
def detect_wrong_length(evidence: Evidence) -> Findings:
    results = [
        result
        for result in evidence.get_wrong_returns()
        if isinstance(result.expected, list | tuple)
    ]
    if not results or not all(map(differs_only_in_length, results)):
        return
    for name in get_parameter_names(evidence.function) if evidence.function else ():
        is_unused = not any(name in get_names(root) for root in evidence.suspect_roots)
        for statement in evidence.find_returns()[-1:] if is_unused else ():
            value = statement.value or statement
            repair = replace_node(value, t"{value}[:{name}]")
            yield create_finding(
                "wrong-length.unused-parameter", statement, repair, topics=["slicing"], name=name
            )
    for node in evidence.find_nodes(ast.Subscript)[::-1]:
        if isinstance(node.slice, ast.Slice) and evidence.program.find_enclosing(node, ast.Return):
            yield create_finding("wrong-length.item-count", node, topics=["slicing"])
    for loop in evidence.find_nodes(*LOOPS):
        if isinstance(loop, ast.While):
            yield create_finding("wrong-length.item-count", loop, topics=["while-loops"])
        elif find_calls(loop.iter, "range") and not find_calls(loop.iter, "len"):
            yield create_finding("wrong-length.item-count", loop, topics=["range"])
