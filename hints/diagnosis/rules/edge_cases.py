"""Failures that occur only for empty or zero arguments."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import can_fall_through, has_return_value
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import find_nodes
from hints.diagnosis.repairs import insert_after, insert_before, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector


@register_detector
def detect_none_for_empty_input(evidence: Evidence) -> Findings:
    results, return_statements = evidence.get_none_returns(), evidence.find_returns()
    if not (evidence.function and results and all(result.has_empty_input for result in results)):
        return
    expected_repr = repr(results[0].expected)
    for statement in return_statements:
        if not has_return_value(statement) and not evidence.program.find_enclosing(
            statement, ast.For
        ):
            yield create_finding(
                "nothing-for-empty.explicit",
                statement,
                replace_node(statement, t"return {expected_repr}"),
            )
    empty_literals_by_comparison = {
        comparison: operand_source
        for comparison in evidence.find_nodes(ast.Compare)
        for operand_source in map(ast.unparse, [comparison.left, *comparison.comparators])
        if operand_source in ("[]", "()", "''")
    }
    is_unchecked = all(
        set(empty_literals_by_comparison.values()).isdisjoint(map(repr, result.arguments))
        for result in results
    )
    default_return_repair = insert_after(evidence.function.body[-1], t"return {expected_repr}")
    for comparison in empty_literals_by_comparison:
        if evidence.program.find_enclosing(comparison, ast.For):
            yield create_finding(
                "nothing-for-empty.check-in-loop",
                comparison,
                default_return_repair,
                code=comparison,
            )
        elif is_unchecked:
            yield create_finding(
                "nothing-for-empty.other-type",
                comparison,
                replace_node(comparison, t"not {comparison.left}"),
                code=comparison,
            )
    if return_statements and can_fall_through(evidence.function):
        yield create_finding(
            "nothing-for-empty.no-return", return_statements[-1], default_return_repair
        )


@register_detector
def detect_wrong_result_for_empty_input(evidence: Evidence) -> Findings:
    results = evidence.get_wrong_returns()
    if evidence.fails_only_when_empty and results and results[0].actual is not None:
        return_statements = evidence.find_returns()
        for statement in return_statements:
            if statement.value and ast.unparse(statement.value) == repr(results[0].actual):
                repair = replace_node(statement.value, t"{repr(results[0].expected)}")
                yield create_finding(
                    "wrong-for-empty.literal", statement, repair, code=statement.value
                )
                return
        yield create_finding(
            "wrong-for-empty.computed", return_statements[-1] if return_statements else None
        )


@register_detector
def detect_wrong_result_for_zero(evidence: Evidence) -> Findings:
    function = evidence.function
    if (
        not function
        or len(evidence.passes) < 2
        or not evidence.failures
        or evidence.program.is_recursive(function)
    ):
        return
    zero_parameter_name_sets = [
        {
            name
            for name, value in evidence.bind_arguments(result).items()
            if value == 0 and value is not False
        }
        for result in evidence.failures
    ]
    for name in sorted(set.intersection(*zero_parameter_name_sets))[:1]:
        failure = evidence.failures[0]
        nodes: list[ast.AST] = [
            statement
            for statement in evidence.find_returns()
            if ast.unparse(statement) in ("return", f"return {failure.actual!r}")
        ]
        nodes += [node for node in find_nodes(function, ast.Name) if node.id == name]
        repair = insert_before(function.body[0], t"if {name} == 0: return {repr(failure.expected)}")
        yield create_finding("wrong-for-zero.parameter", next(iter(nodes), None), repair, name=name)


@register_detector
def detect_crash_on_empty_input(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("IndexError", "ValueError", "ZeroDivisionError"):
        if crash.result.has_empty_input and crash.line and evidence.function:
            repairs = [
                insert_before(
                    evidence.function.body[0],
                    t"if not {name}: return {repr(crash.result.expected)}",
                )
                for name, value in evidence.bind_arguments(crash.result).items()
                if not value
            ]
            yield create_finding("empty-input.crash", crash.line, *repairs)
