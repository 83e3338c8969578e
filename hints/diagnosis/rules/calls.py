"""Function calls."""

import ast
import re

from hints.diagnosis.catalogue import create_finding, render_phrase
from hints.diagnosis.crashes import (
    MODULE_MEMBERS,
    WRONG_ARGUMENTS,
    extract_type_name,
    get_type_at_crash,
)
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    SORT_FUNCTIONS,
    get_callee_name,
    get_names,
    get_parameter_names,
    has_node,
)
from hints.diagnosis.repairs import insert_after, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import NUMERIC_TYPES, describe_type, infer_type


def _get_callee_topic(callee_name: str) -> str:
    if callee_name in SORT_FUNCTIONS:
        return "sorting"
    if callee_name in ("input", "print", "range"):
        return callee_name
    if hasattr(list, callee_name):
        return "list-methods"
    return "string-methods" if hasattr(str, callee_name) else "calling-functions"


@register_detector
def detect_wrong_arguments(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes(
        "TypeError", pattern=WRONG_ARGUMENTS + "|no positional arguments"
    ):
        for call in evidence.program.find_on_line(crash.line, ast.Call):
            callee_name = get_callee_name(call)
            # `sorted` forwards its keyword arguments to `sort`, which the error message names.
            if not callee_name or not re.search(
                rf"\b{'sort(ed)?' if callee_name == 'sorted' else callee_name}\b", crash.message
            ):
                continue
            topics = [_get_callee_topic(callee_name)]
            for keyword in call.keywords:
                if f"'{keyword.arg}'" in crash.message or "no keyword" in crash.message:
                    yield create_finding(
                        "wrong-arguments.keyword",
                        call,
                        topics=topics,
                        name=callee_name,
                        keyword=keyword.arg,
                    )
            count_phrase = render_phrase(
                "one-value" if len(call.args) == 1 else "values", count=len(call.args)
            )
            yield create_finding(
                "wrong-arguments.count", call, topics=topics, name=callee_name, count=count_phrase
            )


@register_detector
def detect_uncalled_function(evidence: Evidence) -> Findings:
    outputs = [
        f"{result.outcome.value} {result.outcome.output[:500]}" for result in evidence.wrong_answers
    ]
    is_function_value_observed = any(
        re.search("<(built-in|function|bound)", output) for output in outputs
    ) or any(
        evidence.iter_crashes("TypeError", "AttributeError", pattern="function|(?<!__ )method")
    )
    value_taking_function_names = {
        "print",
        "int",
        "len",
        "str",
        *(evidence.program.functions if is_function_value_observed else ()),
    }
    for node in evidence.find_nodes(ast.Name, ast.Attribute):
        match parent := evidence.program.parents[node]:
            case ast.keyword() | ast.Attribute() | ast.Subscript() | ast.FunctionDef():
                continue
            case ast.Call() if (
                parent.func is node or get_callee_name(parent) not in value_taking_function_names
            ):
                continue
            case ast.Assign() if not is_function_value_observed:
                continue
        if _is_function_reference(evidence, node, is_function_value_observed):
            scope = evidence.program.get_scope(node)
            arguments = [
                "",
                *(get_parameter_names(scope) if isinstance(scope, ast.FunctionDef) else ()),
            ]
            repairs = [replace_node(node, t"{node}({argument})") for argument in arguments]
            yield create_finding("never-called.reference", node, *repairs, code=node)


def _is_function_reference(
    evidence: Evidence, node: ast.expr, is_function_value_observed: bool
) -> bool:
    program = evidence.program
    match node:
        case ast.Attribute(attr=name, ctx=ast.Load()):
            is_builtin_method = any(
                hasattr(builtin_type, name) for builtin_type in (str, list, dict)
            )
            return (is_function_value_observed and name in program.functions) or (
                is_builtin_method and not has_node(program.tree, ast.ClassDef)
            )
        case ast.Name(id=name, ctx=ast.Load()):
            bindings = program.bindings.get(name, [])
            return (bool(bindings) or name in ("input", "exit", "quit")) and all(
                isinstance(binding, ast.FunctionDef) for binding in bindings
            )
    return False


@register_detector
def detect_square_bracket_call(evidence: Evidence) -> Findings:
    program = evidence.program
    crash_lines = {
        crash.line
        for crash in evidence.iter_crashes("TypeError", pattern="(function|method|type)'? .*subscr")
    }
    for node in evidence.find_nodes(ast.Subscript):
        has_crashed = node.lineno in crash_lines
        match node.value:
            case ast.Name(id="list" | "tuple" | "str" | "dict" as name):
                is_index = (
                    isinstance(node.slice, ast.Slice | ast.BinOp)
                    or infer_type(evidence, node.slice) == "int"
                )
                enclosing_annotation = program.find_enclosing(node, ast.arg, ast.AnnAssign)
                if (
                    name not in program.bindings
                    and not enclosing_annotation
                    and (is_index or has_crashed)
                ):
                    yield create_finding(
                        "square-brackets-call.type-name", node, topics=["variables"], name=name
                    )
                continue
            case ast.Name(id=name) if has_crashed:
                is_function = name in program.functions or name not in program.bindings
            case ast.Attribute(attr=name):
                is_function = has_crashed or (
                    hasattr(list, name) and not evidence.find_nodes(ast.ClassDef)
                )
            case _:
                continue
        if is_function:
            repair = replace_node(node, t"{node.value}({node.slice})")
            yield create_finding("square-brackets-call.function", node, repair, code=node.value)


@register_detector
def detect_uncalled_main(evidence: Evidence) -> Findings:
    program = evidence.program
    if evidence.get_wrong_outputs() and not any(
        result.outcome.output for result in evidence.results
    ):
        for name, function in program.functions.items():
            if function in program.tree.body and name not in get_names(program.tree):
                repair = insert_after(program.tree.body[-1], t"{name}()")
                yield create_finding("main-never-run.uncalled", function, repair, name=name)


@register_detector
def detect_non_callable(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("TypeError", pattern="not callable"):
        type_name = extract_type_name(crash)
        for call in evidence.program.find_on_line(crash.line, ast.Call):
            callee = call.func
            if any(
                keyword.arg == "key" and not isinstance(keyword.value, ast.Lambda)
                for keyword in call.keywords
            ):
                yield create_finding("not-callable.key", call, topics=["sorting"])
            is_value = isinstance(callee, ast.Subscript | ast.BinOp | ast.Attribute)
            is_method = isinstance(callee, ast.Attribute) and (
                hasattr(list, callee.attr) or hasattr(str, callee.attr)
            )
            if is_method or not (
                is_value or get_type_at_crash(evidence, crash, callee) == type_name
            ):
                continue
            type_description = describe_type(type_name)
            if isinstance(callee, ast.Attribute) or not call.args:
                topics = ["modules"] * (get_callee_name(call) in MODULE_MEMBERS)
                yield create_finding(
                    "not-callable.value",
                    call,
                    replace_node(call, callee),
                    topics=topics,
                    code=callee,
                    type=type_description,
                )
            elif type_name in NUMERIC_TYPES:
                repair = replace_node(call, t"{callee} * {call.args[0]}")
                yield create_finding(
                    "not-callable.number",
                    call,
                    repair,
                    topics=["arithmetic", "syntax"],
                    code=callee,
                )
            else:
                repair = replace_node(call, t"{callee}[{call.args[0]}]")
                topic = "dictionaries" if type_name == "dict" else "indexing"
                yield create_finding(
                    "not-callable.collection",
                    call,
                    repair,
                    topics=[topic],
                    code=callee,
                    type=type_description,
                )


@register_detector
def detect_early_closing_bracket(evidence: Evidence) -> Findings:
    for node in evidence.find_nodes(ast.BinOp):
        match node.left:
            case (
                ast.Call(
                    func=ast.Name(id="print"), args=[*leading_arguments, last_argument]
                ) as call
            ):
                arguments = [*leading_arguments, ast.BinOp(last_argument, node.op, node.right)]
                repair = replace_node(node, ast.Call(call.func, arguments, call.keywords))
                yield create_finding("bracket-closed-early.print", node, repair, code=node.right)
