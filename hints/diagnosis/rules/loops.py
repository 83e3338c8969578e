"""Loops that never execute, are missing, or have a misplaced `else`."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import get_similar_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    LOOPS,
    find_calls,
    find_nodes,
    get_names,
    get_parameter_names,
    has_node,
)
from hints.diagnosis.repairs import (
    insert_after,
    move_before,
    replace_fields,
    replace_node,
)
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.topic_inference import filter_question_topics


@register_detector
def detect_descending_range(evidence: Evidence) -> Findings:
    for call in evidence.find_calls("range"):
        match call.args:
            case [start, stop] if (
                ast.unparse(stop) in ("0", "-1")
                and get_names(start)
                and not has_node(start, ast.USub)
            ):
                yield create_finding(
                    "backwards-range.empty",
                    call,
                    replace_node(call, t"range({start}, {stop}, -1)"),
                    code=call,
                )


@register_detector
def detect_loop_without_input(evidence: Evidence) -> Findings:
    if not (evidence.solution and evidence.get_wrong_outputs()):
        return
    reference_loops = find_nodes(evidence.solution.tree, *LOOPS)
    if not any(
        find_calls(statement, "input") for loop in reference_loops for statement in loop.body
    ):
        return
    loop_or_function_nodes = evidence.find_nodes(
        ast.For, ast.While, ast.ListComp, ast.GeneratorExp, ast.FunctionDef
    )
    if any(find_calls(node, "input") for node in loop_or_function_nodes) or find_calls(
        evidence.program.tree, "read", "readlines", "readline", "open", "split"
    ):
        return
    for loop in evidence.find_nodes(*LOOPS):
        input_assignments = [
            statement
            for statement in evidence.find_nodes(ast.Assign)
            if find_calls(statement, "input") and statement.lineno < loop.lineno
        ]
        for input_assignment in input_assignments[-1:]:
            topic = "while-loops" if isinstance(loop, ast.While) else "input"
            yield create_finding(
                "loop-never-reads.stale",
                loop,
                move_before(input_assignment, loop.body[0]),
                insert_after(loop.body[-1], input_assignment),
                topics=[topic],
            )


@register_detector
def detect_loop_over_empty_list(evidence: Evidence) -> Findings:
    program = evidence.program
    for loop in evidence.find_nodes(ast.For) if evidence.wrong_answers else ():
        for name_node in find_nodes(loop.iter, ast.Name):
            initial_values = [
                ast.unparse(statement.value) for statement in program.get_assignments(name_node)
            ]
            if initial_values not in (["[]"], ["()"]) or ast.unparse(loop.iter) not in (
                name_node.id,
                f"range(len({name_node.id}))",
            ):
                continue
            loop_name_nodes = set(find_nodes(loop, ast.Name))
            references_outside_loop = [
                node
                for node in evidence.find_nodes(ast.Name)
                if node.id == name_node.id
                and node not in loop_name_nodes
                and not isinstance(program.parents[node], ast.Return)
            ]
            if len(references_outside_loop) == 1:
                repairs = [
                    replace_fields(name_node, id=similar_name)
                    for similar_name in get_similar_names(evidence, name_node, cutoff=0)
                ]
                yield create_finding("loop-over-nothing.empty", loop, *repairs, name=name_node)


@register_detector
def detect_missing_loop(evidence: Evidence) -> Findings:
    reference_function = evidence.reference_function
    if not (
        reference_function
        and has_node(reference_function, *LOOPS, ast.comprehension)
        and evidence.wrong_answers
    ):
        return
    if evidence.find_nodes(ast.For, ast.While, ast.comprehension, ast.Lambda):
        return
    for node in evidence.find_nodes(ast.Subscript)[:1]:
        if isinstance(node.slice, ast.Constant) and not evidence.program.is_recursive(node):
            yield create_finding(
                "no-loop.one-item",
                node,
                topics=filter_question_topics(evidence, {"accumulators", "sorting"}),
                code=node,
            )


@register_detector
def detect_loop_else_without_break(evidence: Evidence) -> Findings:
    for loop in evidence.find_nodes(ast.For) if evidence.failures else ():
        if (
            loop.orelse
            and not has_node(loop, ast.Break, ast.Return)
            and not find_calls(loop, "exit", "quit")
        ):
            repairs = []
            if isinstance(branch := loop.body[-1], ast.If) and not branch.orelse:
                body = [*loop.body[:-1], ast.If(branch.test, branch.body, loop.orelse)]
                repairs.append(replace_fields(loop, body=body, orelse=[]))
            yield create_finding(
                "else-on-loop.no-break", loop.orelse[0], *repairs, loop_line=loop.lineno
            )


@register_detector
def detect_missing_nested_loop(evidence: Evidence) -> Findings:
    """Yield a finding for a single loop where the solution iterates over all pairs."""
    reference_function, results = evidence.reference_function, evidence.get_wrong_returns()
    if not (reference_function and results and evidence.function):
        return
    has_nested_loops = any(
        has_node(body_statement, ast.For)
        for loop in find_nodes(reference_function, ast.For)
        for body_statement in loop.body
    )
    has_nested_loops |= any(
        len(node.generators) > 1 for node in find_nodes(reference_function, ast.ListComp)
    )
    is_too_short = all(
        isinstance(result.actual, list)
        and isinstance(result.expected, list)
        and len(result.actual) < len(result.expected)
        for result in results
    )
    loops = evidence.find_nodes(ast.For, ast.While, ast.comprehension)
    if (
        has_nested_loops
        and is_too_short
        and len(loops) == 1
        and len(get_parameter_names(evidence.function)) == 2
    ):
        yield create_finding(
            "no-loop.nested", evidence.program.get_statement(loops[0]), topics=["nested-loops"]
        )
