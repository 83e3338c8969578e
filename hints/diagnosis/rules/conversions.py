"""Missing or invalid conversions from strings to numbers."""

import ast
import re

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    find_calls,
    get_callee_name,
    get_names,
    get_string_literals,
    has_node,
    is_same_code,
)
from hints.diagnosis.repairs import replace_fields, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import NUMERIC_TYPES, infer_type


def _find_input_assignments(evidence: Evidence) -> dict[str, ast.Assign]:
    """Return the first `name = input()` of each variable that only ever holds raw input."""
    return {
        target.id: statement
        for statement in reversed(evidence.find_nodes(ast.Assign))
        for target in statement.targets
        if isinstance(target, ast.Name) and get_callee_name(statement.value) == "input"
        if all(
            isinstance(assignment := evidence.program.parents[binding], ast.Assign)
            and get_callee_name(assignment.value) == "input"
            for binding in evidence.program.get_local_bindings(target)
        )
    }


def _has_numeric_operand(evidence: Evidence, node: ast.AST) -> bool:
    return any(infer_type(evidence, child) in NUMERIC_TYPES for child in ast.iter_child_nodes(node))


def _is_numeric_input(evidence: Evidence, statement: ast.Assign) -> bool:
    """Return whether `statement` reads a number in the first failing case."""
    input_call_index = [
        call is statement.value for call in find_calls(evidence.program.tree, "input")
    ].index(True)
    input_line = "".join(
        evidence.failures[0].case.given.splitlines()[input_call_index : input_call_index + 1]
    )
    return bool(re.fullmatch(r"-?[\d.]+", input_line.strip()))


@register_detector
def detect_unconverted_input(evidence: Evidence) -> Findings:
    assignments = _find_input_assignments(evidence) if evidence.failures else {}
    numeric_input_assignments = {
        name: statement
        for name, statement in assignments.items()
        if _is_numeric_input(evidence, statement)
    }
    crashes_by_line = {
        crash.line: crash
        for crash in evidence.iter_crashes(
            "TypeError", pattern="'str'|sequence|string formatting|concatenate str"
        )
    }
    expects_numbers = evidence.solution and find_calls(evidence.solution.tree, "int", "float")
    for name in evidence.find_nodes(ast.Name):
        parent, statement = evidence.program.parents[name], numeric_input_assignments.get(name.id)
        if not statement or not (
            isinstance(parent, ast.BinOp | ast.Compare | ast.AugAssign)
            or get_callee_name(parent) in ("max", "min", "range", "round", "abs")
        ):
            continue
        repairs = [
            tuple(
                edit
                for assignment in target_assignments
                for edit in replace_node(assignment.value, t"{converter}({assignment.value})")
            )
            for converter in ("int", "float")
            for target_assignments in ([statement], list(numeric_input_assignments.values()))
        ]
        repairs.append(replace_node(name, t"int({name})"))
        is_concatenation = isinstance(
            getattr(parent, "op", None), ast.Add
        ) and not _has_numeric_operand(evidence, parent)
        if name.lineno in crashes_by_line and not is_concatenation:
            rule_id = "input-not-converted.crash"
        elif crashes_by_line or get_string_literals(parent) or has_node(parent, ast.JoinedStr):
            continue
        elif isinstance(parent, ast.Compare) and _has_numeric_operand(evidence, parent):
            rule_id = "input-not-converted.comparison"
        elif expects_numbers:
            rule_id = "input-not-converted.operation"
        else:
            continue
        yield create_finding(
            rule_id,
            statement,
            *dict.fromkeys(repairs),
            name=name,
            code=parent,
            use_line=name.lineno,
        )


@register_detector
def detect_digit_string_ordering(evidence: Evidence) -> Findings:
    if not (
        evidence.wrong_answers
        and evidence.solution
        and get_names(evidence.solution.tree) & {"int", "float"}
    ):
        return
    for call in evidence.find_calls("sort", "sorted", "max", "min"):
        match call:
            case (
                ast.Call(func=ast.Attribute(value=ast.Name() as name_node))
                | ast.Call(args=[ast.Name() as name_node])
            ):
                assignments = evidence.program.get_assignments(name_node)
                has_key = any(keyword.arg == "key" for keyword in call.keywords)
                is_split = (
                    bool(assignments)
                    and all(
                        get_callee_name(statement.value) in ("split", "sorted")
                        for statement in assignments
                    )
                    and get_callee_name(assignments[0].value) == "split"
                )
                is_mutated = any(
                    isinstance(node.ctx, ast.Store) and is_same_code(node.value, name_node)
                    for node in evidence.find_nodes(ast.Subscript)
                )
                if is_split and not has_key and not is_mutated:
                    repair = replace_fields(
                        call, keywords=[*call.keywords, ast.keyword("key", ast.Name("float"))]
                    )
                    yield create_finding(
                        "digits-ordered-as-text.split",
                        call,
                        repair,
                        name=name_node,
                        function=get_callee_name(call),
                    )


@register_detector
def detect_invalid_conversion(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("ValueError", pattern="invalid literal|could not convert"):
        if re.search(r"'-?\d*\.\d+'", crash.message):
            repairs = [
                replace_fields(name_node, id="float")
                for name_node in evidence.program.find_on_line(crash.line, ast.Name)
                if name_node.id == "int"
            ]
            yield create_finding("bad-conversion.decimal", crash.line, *repairs)
        elif re.search(r"'.*\d[ ,]+-?\d", crash.message):
            yield create_finding(
                "bad-conversion.several", crash.line, topics=["string-methods", "input"]
            )
        else:
            yield create_finding("bad-conversion.not-a-number", crash.line)
