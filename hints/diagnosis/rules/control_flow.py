"""Premature exits, and paths that reach no `return`."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import can_fall_through, get_updated_names, has_return_value
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import LOOPS, always_exits, find_nodes, get_names, has_node
from hints.diagnosis.repairs import delete_statements, insert_after, move_after, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector


@register_detector
def detect_first_iteration_exit(evidence: Evidence) -> Findings:
    program = evidence.program
    for loop in evidence.find_nodes(*LOOPS):
        exiting_statements = [
            statement for statement in loop.body if always_exits([statement], ast.Return, ast.Break)
        ]
        if not exiting_statements or has_node(loop, ast.Continue):
            continue
        needs_loop = (
            not evidence.solution
            or get_updated_names(loop)
            or has_node(evidence.solution.tree, *LOOPS, ast.comprehension)
            or any("loop" in topic for topic in evidence.question.topics)
        )
        last_exit = list(find_nodes(exiting_statements[0], ast.Return, ast.Break))[-1]
        exit_statements = [
            node
            for node in find_nodes(loop, ast.Return, ast.Break)
            if program.find_enclosing(node, *LOOPS) is loop
        ]
        is_overindented = (
            exit_statements == [last_exit]
            and last_exit in loop.body[1:]
            and not program.get_following_statements(loop)
        )
        if needs_loop:
            yield create_finding(
                "first-pass-exit.unconditional"
                if last_exit is exiting_statements[0]
                else "first-pass-exit.every-branch",
                last_exit,
                move_after(last_exit, loop) if isinstance(last_exit, ast.Return) else (),
                delete_statements(last_exit),
                topics=["indentation"] * is_overindented,
                keyword="return" if isinstance(last_exit, ast.Return) else "break",
                loop_line=loop.lineno,
            )


@register_detector
def detect_path_without_return(evidence: Evidence) -> Findings:
    program = evidence.program
    none_results = [result for result in evidence.get_none_returns() if not result.has_empty_input]
    if not none_results and not any(evidence.iter_crashes(pattern="NoneType")):
        return
    for function in evidence.find_nodes(ast.FunctionDef):
        return_statements = program.find_in_scope(function, ast.Return)
        topics = ["recursion"] * program.is_recursive(function)
        if not any(map(has_return_value, return_statements)):
            continue
        for statement in return_statements:
            if not has_return_value(statement):
                repairs = [
                    replace_node(statement, t"return {repr(result.expected)}")
                    for result in none_results[:1]
                ]
                yield create_finding(
                    "missing-return-path.bare-return", statement, *repairs, topics=topics
                )
        if not can_fall_through(function):
            continue
        for expression_statement in find_nodes(function, ast.Expr):
            is_last_statement = not program.get_following_statements(
                expression_statement
            ) and not program.find_enclosing(expression_statement, *LOOPS)
            if is_last_statement and not isinstance(
                expression_statement.value, ast.Call | ast.Constant
            ):
                yield create_finding(
                    "missing-return-path.expression",
                    expression_statement,
                    replace_node(expression_statement, t"return {expression_statement.value}"),
                    code=expression_statement.value,
                )
        repairs = [
            insert_after(function.body[-1], t"return {repr(result.expected)}")
            for result in none_results[:1]
        ]
        if isinstance(loop := function.body[-1], LOOPS) and has_node(loop, ast.Return):
            yield create_finding(
                "missing-return-path.after-loop",
                return_statements[-1],
                *repairs,
                topics=["return-values", "edge-cases"],
                loop_line=loop.lineno,
            )
        else:
            node = _find_branch_without_return(function.body) or return_statements[-1]
            yield create_finding(
                "missing-return-path.branch",
                node,
                *repairs,
                topics=topics or ["return-values", "if-else"],
                name=function.name,
            )


def _find_branch_without_return(block: list[ast.stmt]) -> ast.stmt | None:
    """Return the last statement of a non-returning branch of the `if`/`else` that ends `block`."""
    match block[-1]:
        case ast.If(body=body, orelse=[_, *_] as orelse):
            if not always_exits(body, ast.Return):
                return _find_branch_without_return(body) or body[-1]
            return _find_branch_without_return(orelse) or (
                None if isinstance(orelse[-1], ast.If | ast.Return) else orelse[-1]
            )
    return None


@register_detector
def detect_unreachable_code(evidence: Evidence) -> Findings:
    for statement in (
        evidence.find_nodes(ast.Return, ast.Break, ast.Continue) if evidence.wrong_answers else ()
    ):
        for unreachable_statement in evidence.program.get_following_statements(statement)[:1]:
            if get_names(unreachable_statement):
                yield create_finding(
                    "unreachable-code.after-exit",
                    statement,
                    move_after(statement, evidence.program.get_block(statement)[-1]),
                    delete_statements(statement),
                    topics=["loop-control"] * (not isinstance(statement, ast.Return)),
                    keyword=type(statement).__name__.lower(),
                    unreachable_line=unreachable_statement.lineno,
                )
