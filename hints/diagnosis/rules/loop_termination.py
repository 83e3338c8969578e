"""Loops and recursions that do not terminate."""

import ast
from itertools import takewhile

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import get_updated_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_names,
    has_node,
)
from hints.diagnosis.repairs import (
    delete_statements,
    insert_after,
    insert_before,
)
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import RESIZING_METHODS


@register_detector
def detect_invariant_loop_condition(evidence: Evidence) -> Findings:
    crashes = evidence.iter_crashes("ValueError", "IndexError", "EOFError")
    may_have_exhausted_input = not evidence.results or any(
        not crash.result.has_empty_input for crash in crashes
    )
    for loop in evidence.find_nodes(ast.While):
        condition_names = get_names(loop.test) & set(evidence.program.bindings)
        is_infinite = evidence.exceeded_limit or (
            may_have_exhausted_input and not has_node(loop, ast.Break, ast.Return)
        )
        if not condition_names or not is_infinite:
            continue
        following_statements = evidence.program.get_following_statements(loop)
        unmodified_names = condition_names - get_assigned_names(loop) - get_updated_names(loop)
        if following_statements and (
            updated_names := get_updated_names(following_statements[0]) & unmodified_names
        ):
            update_statements = list(takewhile(get_updated_names, following_statements))
            repairs = [
                delete_statements(*moved_statements)
                + tuple(
                    edit for step in moved_statements for edit in insert_after(loop.body[-1], step)
                )
                for moved_statements in (update_statements[:1], update_statements)
            ]
            yield create_finding(
                "loop-makes-no-progress.update-outside",
                following_statements[0],
                *dict.fromkeys(repairs),
                topics=["indentation"],
                name=min(updated_names),
                loop_line=loop.lineno,
            )
        elif not _can_change_condition(evidence, loop):
            repairs = [
                insert_after(loop.body[-1], t"{name} += {step}")
                for name in sorted(condition_names)[:2]
                for step in (1, -1)
            ]
            yield create_finding("loop-makes-no-progress.invariant", loop, *repairs, test=loop.test)


def _can_change_condition(evidence: Evidence, loop: ast.While) -> bool:
    """Return whether `loop` can change its condition, directly or through a call."""
    modified_names = get_assigned_names(loop)
    for node in find_nodes(loop, ast.expr):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                modified_names |= get_names(node.value)
            case ast.Call() if get_callee_name(node) in (
                *evidence.program.functions,
                "next",
                "readline",
                "heappop",
            ):
                modified_names |= get_names(
                    loop.test if has_node(evidence.program.tree, ast.Global) else node
                )
            case ast.Call() if get_callee_name(node) in RESIZING_METHODS:
                modified_names |= get_names(node.func)
    return bool(modified_names & get_names(loop.test) or find_calls(loop.test, "input"))


@register_detector
def detect_infinite_loop(evidence: Evidence) -> Findings:
    # The line at which a limit is exceeded varies between runs, so it is ignored.
    if not evidence.exceeded_limit:
        return
    for loop in evidence.find_nodes(ast.While):
        update_statements = [
            statement
            for statement in loop.body
            if get_assigned_names(statement) & get_names(loop.test)
        ]
        for continue_statement in find_nodes(loop, ast.Continue):
            if update_statements and update_statements[0].lineno > continue_statement.lineno:
                yield create_finding(
                    "endless-loop.continue",
                    continue_statement,
                    insert_before(continue_statement, update_statements[0]),
                    topics=["while-loops", "loop-control"],
                    update_line=update_statements[0].lineno,
                )
        yield create_finding("endless-loop.while", loop, test=loop.test)
    for function in evidence.find_nodes(ast.FunctionDef):
        if evidence.program.is_recursive(function):
            yield create_finding(
                "endless-loop.recursion",
                find_calls(function, function.name)[0],
                topics=["recursion"],
                name=function.name,
            )
    for inner_loop in evidence.find_nodes(ast.For):
        if evidence.program.find_enclosing(inner_loop, ast.For):
            yield create_finding("endless-loop.nested", inner_loop, topics=["nested-loops"])
