"""Functions and methods whose result is `None`."""

import ast

from hints.diagnosis.answer_diff import find_first_difference
from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import can_fall_through, has_return_value
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Repair
from hints.diagnosis.program import (
    LOOPS,
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_loaded_names,
    has_node,
)
from hints.diagnosis.repairs import insert_after, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import IN_PLACE_METHODS


def _is_none_observed(evidence: Evidence) -> bool:
    is_in_result = any(
        "None" in str(result.actual) and "None" not in str(result.expected)
        for result in evidence.wrong_answers
    )
    return is_in_result or any(evidence.iter_crashes(pattern="NoneType"))


def _find_functions_without_result(evidence: Evidence) -> list[ast.FunctionDef]:
    """Return the functions that never return a value although a caller uses their result."""
    program = evidence.program
    used_names = {
        get_callee_name(call)
        for call in evidence.find_nodes(ast.Call)
        if not isinstance(program.parents[call], ast.Expr)
    }
    used_names |= {
        ast.unparse(keyword.value)
        for keyword in evidence.find_nodes(ast.keyword)
        if keyword.arg == "key"
    }
    if evidence.get_none_returns() or not evidence.results:
        used_names.add(evidence.tested_name)
    if not evidence.tested_name:
        results = [
            *evidence.get_none_returns()[:1],
            *(
                crash.result
                for crash in evidence.iter_crashes("AttributeError", pattern="NoneType")
            ),
        ]
        used_names |= {
            get_callee_name(call)
            for result in results
            if result.call
            for call in find_nodes(result.call, ast.Call)
        }
    return [
        function
        for function in evidence.find_nodes(ast.FunctionDef)
        if function.name in used_names
        and function.name != "__init__"
        and not any(map(has_return_value, program.find_in_scope(function, ast.Return)))
        and not has_node(function, ast.Yield, ast.YieldFrom)
    ]


def _convert_prints_to_returns(evidence: Evidence, calls: list[ast.Call]) -> Repair:
    return tuple(
        edit
        for call in calls
        if call.args
        for edit in replace_node(
            evidence.program.get_statement(call),
            t"return {call.args[0]}"
            if len(call.args) == 1
            else t"return ' '.join(map(str, {ast.Tuple(call.args)}))",
        )
    )


@register_detector
def detect_in_place_method_result(evidence: Evidence) -> Findings:
    for call in sorted(
        evidence.find_nodes(ast.Call), key=lambda node: (node.end_lineno, node.end_col_offset)
    ):
        method_name, parent = get_callee_name(call), evidence.program.parents[call]
        is_used = not isinstance(
            parent, ast.Expr | ast.ListComp | ast.BoolOp | ast.IfExp | ast.Lambda
        )
        if isinstance(parent, ast.Assign):
            is_used = bool(
                get_assigned_names(parent) & get_loaded_names(evidence.program.tree)
            ) or has_node(parent.targets[0], ast.Subscript, ast.Attribute)
        if (
            isinstance(call.func, ast.Attribute)
            and is_used
            and method_name in IN_PLACE_METHODS
            and method_name not in evidence.program.functions
        ):
            yield create_finding(
                "none-from-method.observed"
                if _is_none_observed(evidence)
                else "none-from-method.suspected",
                call,
                *(
                    replace_node(call, t"{call} or {value}")
                    for value in (call.func.value, *call.args)
                ),
                topics=[
                    {"sort": "sorting", "add": "sets", "update": "dictionaries"}.get(
                        method_name, "list-methods"
                    )
                ],
                name=method_name,
                items=call.func.value,
            )


@register_detector
def detect_print_instead_of_return(evidence: Evidence) -> Findings:
    program, print_calls = evidence.program, evidence.find_prints()
    for call in print_calls:
        if isinstance(program.parents[call], ast.Return | ast.Assign) and _is_none_observed(
            evidence
        ):
            yield create_finding(
                "print-for-return.print-result",
                call,
                *(replace_node(call, argument) for argument in call.args[:1]),
            )
            return
    for function in _find_functions_without_result(evidence):
        if function_print_calls := sorted(
            find_calls(function, "print"), key=lambda call: bool(call.args)
        ):
            repairs = (
                _convert_prints_to_returns(evidence, function_print_calls),
                _convert_prints_to_returns(evidence, function_print_calls[-1:]),
            )
            for call in reversed(function_print_calls):
                yield create_finding(
                    "print-for-return.no-return",
                    call,
                    *repairs,
                    topics=["return-values", "print"],
                    name=function.name,
                )
            return
    if (
        evidence.function
        and can_fall_through(evidence.function)
        and any(result.outcome.output for result in evidence.get_none_returns())
    ):
        for call in print_calls:
            if not program.get_following_statements(
                program.get_statement(call)
            ) and not program.find_enclosing(call, *LOOPS):
                yield create_finding(
                    "print-for-return.branch", call, _convert_prints_to_returns(evidence, [call])
                )
    for result in evidence.get_wrong_returns() if print_calls and not evidence.passes else ():
        expected, actual = find_first_difference(result.expected, result.actual)
        if actual is not None and result.outcome.output.split() == str(expected).split() != []:
            yield create_finding(
                "print-for-return.other-value",
                print_calls[0],
                _convert_prints_to_returns(evidence, print_calls[:1]),
            )


@register_detector
def detect_placeholder_raise(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("NotImplementedError"):
        for statement in evidence.program.find_on_line(crash.line, ast.Raise):
            yield create_finding("no-return.placeholder", statement)


@register_detector
def detect_missing_return(evidence: Evidence) -> Findings:
    for function in _find_functions_without_result(evidence):
        last_statement = list(find_nodes(function, ast.stmt))[-1]
        if len(function.body) == 1 and isinstance(last_statement, ast.Return | ast.Pass):
            yield create_finding("no-return.stub", last_statement, name=function.name)
        elif not find_calls(function, "print"):
            assigned_names = dict.fromkeys(
                node.id
                for node in reversed(list(find_nodes(function, ast.Name)))
                if node.id in get_assigned_names(function)
            )
            repairs = [
                insert_after(function.body[-1], t"return {name}")
                for name in list(assigned_names)[:4]
            ]
            if isinstance(last_statement, ast.Expr):
                repairs.insert(0, replace_node(last_statement, t"return {last_statement.value}"))
            yield create_finding("no-return.missing", last_statement, *repairs, name=function.name)
