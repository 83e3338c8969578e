"""Missing indexes, keys and items, and undefined arithmetic."""

import ast
import re

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.crashes import get_type_at_crash
from hints.diagnosis.data_flow import find_binding_loop
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import find_nodes, get_callee_name, get_names, is_same_code
from hints.diagnosis.repairs import insert_before, replace_fields, replace_node
from hints.diagnosis.rules.lookup_types import find_subscripts
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.topic_inference import DIVISIONS
from hints.diagnosis.type_inference import NUMERIC_TYPES


@register_detector
def detect_index_out_of_range(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes("IndexError"):
        if crash.result.has_empty_input or "empty" in crash.message:
            continue
        if crash.message.startswith("pop"):
            yield create_finding("past-the-end.pop", crash.line, topics=["list-methods"])
        subscripts = find_subscripts(evidence, crash)
        for node in subscripts:
            if ast.unparse(node.slice) == f"len({ast.unparse(node.value)})":
                yield create_finding(
                    "past-the-end.length", node, replace_node(node.slice, t"-1"), code=node
                )
            statement = program.parents[node]
            if (
                isinstance(statement, ast.Assign)
                and isinstance(node.ctx, ast.Store)
                and crash.values.get(ast.unparse(node.value)) == "[]"
            ):
                repair = replace_node(statement, t"{node.value}.append({statement.value})")
                yield create_finding(
                    "past-the-end.assignment",
                    node,
                    repair,
                    topics=["list-methods", "lists"],
                    code=node,
                )
        topics = []
        for node in subscripts:
            for_loop, while_loop = (
                find_binding_loop(evidence, node.slice),
                program.find_enclosing(node, ast.While),
            )
            if (
                for_loop
                and isinstance(for_loop.iter, ast.Call)
                and get_callee_name(for_loop.iter) == "range"
                and for_loop.iter.args
            ):
                stop = for_loop.iter.args[:2][-1]
                is_within_bounds = ast.unparse(
                    stop
                ) == f"len({ast.unparse(node.value)})" and is_same_code(node.slice, for_loop.target)
                if not is_within_bounds:
                    topics = ["range"]
                    yield create_finding(
                        "past-the-end.range",
                        for_loop,
                        replace_node(stop, t"{stop} - 1"),
                        topics=topics,
                        items=for_loop.iter,
                        name=for_loop.target,
                        crash_line=crash.line,
                    )
            elif while_loop and get_names(node.slice) & get_names(while_loop.test):
                topics = ["while-loops"]
                for test in find_nodes(while_loop.test, ast.Compare):
                    if isinstance(test.ops[0], ast.LtE):
                        repair = replace_fields(test, ops=[ast.Lt(), *test.ops[1:]])
                        yield create_finding(
                            "past-the-end.while",
                            while_loop,
                            repair,
                            topics=topics,
                            test=test,
                            crash_line=crash.line,
                        )
        if len({ast.unparse(node) for node in subscripts}) == 1:
            yield create_finding(
                "past-the-end.subscript",
                subscripts[0],
                topics=topics,
                code=subscripts[0],
                items=subscripts[0].value,
            )
        yield create_finding("past-the-end.line", crash.line, topics=topics)


@register_detector
def detect_missing_key(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes("KeyError"):
        if crash.message.startswith("slice(") and program.find_on_line(crash.line, ast.Slice):
            yield create_finding("missing-key.slice", crash.line)
        if not find_subscripts(evidence, crash):
            yield create_finding("missing-key.removal", crash.line, topics=["membership"])
        for statement in program.find_on_line(crash.line, ast.AugAssign):
            if isinstance(target := statement.target, ast.Subscript):
                repair = insert_before(statement, t"{target.value}.setdefault({target.slice}, 0)")
                yield create_finding("missing-key.update", statement, repair, code=target)
        yield create_finding("missing-key.lookup", crash.line)


@register_detector
def detect_missing_item(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("ValueError", pattern="not in (list|tuple)|not found"):
        for call in evidence.program.find_on_line(crash.line, ast.Call):
            match call:
                case ast.Call(ast.Attribute(collection, "remove" | "index"), [item, *_]):
                    is_nested = crash.values.get(ast.unparse(collection), "")[:2] in ("[(", "[[")
                    if is_nested and get_type_at_crash(evidence, crash, item) in (
                        *NUMERIC_TYPES,
                        "str",
                    ):
                        yield create_finding(
                            "missing-item.component",
                            call,
                            topics=["tuples"],
                            items=collection,
                            item=item,
                        )
                    topics = ["string-methods"] * ("found" in crash.message)
                    yield create_finding(
                        "missing-item.absent", call, topics=topics, items=collection, item=item
                    )
    for crash in evidence.iter_crashes("ValueError", "IndexError", pattern="empty"):
        is_recursive = any(
            map(evidence.program.is_recursive, evidence.program.find_on_line(crash.line, ast.stmt))
        )
        yield create_finding(
            "missing-item.empty", crash.line, topics=["recursion"] * is_recursive + ["edge-cases"]
        )


@register_detector
def detect_arithmetic_error(evidence: Evidence) -> Findings:
    type_error_lines = {crash.line for crash in evidence.iter_crashes("TypeError")}
    for crash in evidence.iter_crashes("ZeroDivisionError"):
        if crash.line in type_error_lines:
            continue
        for node in evidence.program.find_on_line(crash.line, ast.BinOp):
            loop = (
                find_binding_loop(evidence, node.right) if isinstance(node.op, DIVISIONS) else None
            )
            if (
                loop
                and is_same_code(loop.target, node.right)
                and re.fullmatch(r"range\((0, .*|[^,]*)\)", ast.unparse(loop.iter))
            ):
                repair = replace_node(loop.iter, t"{loop.iter}[1:]")
                yield create_finding(
                    "impossible-arithmetic.range",
                    loop,
                    repair,
                    topics=["range"],
                    name=loop.target,
                    crash_line=crash.line,
                )
        topics = ["edge-cases"] * (len(evidence.passes) > len(evidence.failures))
        yield create_finding("impossible-arithmetic.zero", crash.line, topics=topics)
    for crash in evidence.iter_crashes(
        "ValueError", pattern="math domain|^expected (a |argument value)"
    ):
        topic = "if-else" if "if-else" in evidence.question.topics else "arithmetic"
        yield create_finding(
            "impossible-arithmetic.domain", crash.line, topics=[topic, "edge-cases"]
        )
