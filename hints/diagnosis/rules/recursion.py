"""Recursive functions."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import get_updated_names, has_return_value
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    LOOPS,
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_names,
    get_parameter_names,
    has_node,
)
from hints.diagnosis.repairs import replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import describe_type, infer_type


@register_detector
def detect_infinite_recursion(evidence: Evidence) -> Findings:
    has_overflowed = any(evidence.iter_crashes("RecursionError"))
    for function in evidence.find_nodes(ast.FunctionDef):
        for call in (
            find_calls(function, function.name) if evidence.program.is_recursive(function) else ()
        ):
            if not has_node(
                function,
                ast.If,
                ast.IfExp,
                ast.BoolOp,
                ast.Try,
                ast.Match,
                ast.comprehension,
                *LOOPS,
            ):
                yield create_finding("endless-recursion.no-base-case", call, name=function.name)
                return
            if not has_overflowed:
                continue
            is_unchanged = list(map(ast.unparse, call.args)) == get_parameter_names(function)
            if is_unchanged and not get_assigned_names(function) | get_updated_names(function):
                repairs = [
                    repair
                    for argument in call.args
                    for repair in (
                        replace_node(argument, t"{argument} - 1"),
                        replace_node(argument, t"{argument}[1:]"),
                    )
                ]
                yield create_finding("endless-recursion.same-arguments", call, *repairs, code=call)
                return
            base_case = next(find_nodes(function, ast.If), call) if evidence.passes else call
            yield create_finding(
                "endless-recursion.base-case-missed", base_case, name=function.name
            )


@register_detector
def detect_discarded_return_value(evidence: Evidence) -> Findings:
    for statement in evidence.find_nodes(ast.Expr):
        function = evidence.program.functions.get(get_callee_name(call := statement.value))
        if not function or not any(map(has_return_value, find_nodes(function, ast.Return))):
            continue
        if evidence.program.get_scope(statement) is function:
            repairs = [
                replace_node(statement, t"{name} += {call}")
                for name in sorted(get_updated_names(function))
            ]
            repair = replace_node(statement, t"return {call}")
            yield create_finding(
                "result-not-used.discarded",
                statement,
                repair,
                *repairs,
                topics=["return-values", "recursion"],
                code=call,
            )
        elif evidence.get_wrong_outputs() and not find_calls(function, "print"):
            yield create_finding(
                "result-not-used.discarded",
                statement,
                replace_node(call, t"print({call})"),
                code=call,
            )


@register_detector
def detect_wrong_base_case_type(evidence: Evidence) -> Findings:
    expected_types = {type(result.expected).__name__ for result in evidence.results}
    has_type_error = any(evidence.iter_crashes("TypeError", pattern="operand|concatenate"))
    if evidence.function and evidence.program.is_recursive(evidence.function) and has_type_error:
        for statement in evidence.find_returns():
            type_name = infer_type(evidence, statement.value) if statement.value else "NoneType"
            if type_name and type_name not in expected_types and not get_names(statement):
                repairs = [
                    replace_node(statement, t"return {name}()") for name in sorted(expected_types)
                ]
                yield create_finding(
                    "wrong-base-type.literal", statement, *repairs, type=describe_type(type_name)
                )
