"""Subscripts whose index or container has the wrong type."""

import ast
import re

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.crashes import extract_type_name, get_type_at_crash
from hints.diagnosis.data_flow import find_binding_loop, find_value_sources
from hints.diagnosis.evidence import Crash, Evidence
from hints.diagnosis.program import find_calls, find_nodes, get_callee_name, is_same_code
from hints.diagnosis.repairs import replace_fields, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import describe_type, infer_type


def find_subscripts(evidence: Evidence, crash: Crash) -> list[ast.Subscript]:
    subscripts = evidence.program.find_on_line(crash.line, ast.Subscript)
    return [node for node in subscripts if not isinstance(node.slice, ast.Slice)]


@register_detector
def detect_item_used_as_index(evidence: Evidence) -> Findings:
    crash_lines = {crash.line for crash in evidence.iter_crashes("IndexError", "TypeError")}
    for node in evidence.find_nodes(ast.Subscript) if crash_lines or evidence.wrong_answers else ():
        loop = find_binding_loop(evidence, node.slice)
        if not (
            loop and is_same_code(loop.iter, node.value) and is_same_code(loop.target, node.slice)
        ):
            continue
        has_crashed = node.lineno in crash_lines
        is_dict = any(
            get_type_at_crash(evidence, crash, node.value) == "dict"
            for crash in evidence.iter_crashes()
        )
        if not is_dict and (has_crashed or infer_type(evidence, node.value) in ("list", "tuple")):
            yield create_finding(
                "item-as-position.crash" if has_crashed else "item-as-position.subscript",
                node,
                replace_node(loop.iter, t"range(len({loop.iter}))"),
                replace_node(node, node.slice),
                name=loop.target,
                items=loop.iter,
                code=node,
            )


@register_detector
def detect_float_from_division(evidence: Evidence) -> Findings:
    pattern = (
        "not '?float|slice indices|'float' object cannot be interpreted|non-int of type 'float'"
    )
    for crash in evidence.iter_crashes("TypeError", pattern=pattern):
        mistake_id = "bad-position" if "indices" in crash.message else "wrong-argument-type"
        for root in find_value_sources(evidence, crash.line):
            for node in find_nodes(root, ast.AST):
                if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Div):
                    repair = replace_fields(node, op=ast.FloorDiv())
                    yield create_finding(
                        f"{mistake_id}.division",
                        node,
                        repair,
                        topics=["division"],
                        code=node,
                        crash_line=crash.line,
                    )


@register_detector
def detect_non_integer_index(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("TypeError", pattern="indices must be"):
        subscripts = find_subscripts(evidence, crash)
        for node in subscripts:
            match node.slice:
                case ast.Tuple(elts=[first_index, second_index]):
                    repairs = (
                        replace_node(node, t"{node.value}[{first_index}:{second_index}]"),
                        replace_node(node, t"{node.value}[{first_index}][{second_index}]"),
                    )
                    yield create_finding(
                        "bad-position.comma", node, *repairs, topics=["slicing"], code=node
                    )
            index_type = get_type_at_crash(evidence, crash, node.slice)
            if index_type and re.search(rf"not '?{index_type}'?$", crash.message):
                topics = ["dictionaries"] * (
                    index_type == "str" and "dictionaries" in evidence.question.topics
                )
                repair = replace_node(node.slice, t"int({node.slice})")
                yield create_finding(
                    "bad-position.typed",
                    node,
                    repair,
                    topics=topics,
                    code=node,
                    index=node.slice,
                    type=describe_type(index_type),
                )
        yield create_finding("bad-position.untyped", crash.line)


@register_detector
def detect_non_subscriptable(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes(
        "TypeError", pattern=r"^'(int|float|bool|set|map|dict_\w+)' .*subscriptable"
    ):
        type_name = extract_type_name(crash)
        for node in find_subscripts(evidence, crash):
            loop = find_binding_loop(evidence, node.value)
            if (
                loop
                and get_callee_name(loop.iter) == "range"
                and is_same_code(loop.target, node.value)
            ):
                repairs = [
                    replace_node(node.value, t"{call.args[0]}[{node.value}]")
                    for call in find_calls(loop.iter, "len")
                    if call.args
                ]
                yield create_finding(
                    "not-subscriptable.range-variable",
                    node,
                    *repairs,
                    topics=["indexing", "for-loops"],
                    name=node.value,
                    code=node,
                )
        arguments = crash.result.arguments
        is_numeric_question = bool(arguments) and all(
            isinstance(argument, int) for argument in arguments
        )
        topics = ["sets"] if type_name == "set" else ["types"] * is_numeric_question
        yield create_finding(
            "not-subscriptable.value", crash.line, topics=topics, type=describe_type(type_name)
        )
