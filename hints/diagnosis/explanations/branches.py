"""Sentences about how a condition evaluated in a trace."""

import ast
from itertools import takewhile

from hints.diagnosis.catalogue import render_phrase
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.trace_queries import (
    describe_values,
    find_evaluation,
    get_operand_values,
    get_statement_at,
    get_variable_values,
)
from hints.diagnosis.observations import Example, Step, Trace
from hints.diagnosis.program import find_nodes, has_node, parse_literal


def is_branch_taken(trace: Trace, step: Step, branch: ast.If | ast.While) -> bool | None:
    """Return the truth of the condition of `branch` at `step`, or None if the trace omits it."""
    index = next(
        (index for index, other_step in enumerate(trace.steps) if other_step is step), None
    )
    if (
        index is None
        or branch.body[0].lineno == branch.lineno
        or branch.test.end_lineno != branch.lineno
    ):
        return None
    next_steps = trace.steps[index + 1 : index + 2]
    if next_steps and next_steps[0].function != step.function and has_node(branch.test, ast.Call):
        return None
    if not next_steps and (trace.is_truncated or trace.error):
        return None
    return any(other_step.line == branch.body[0].lineno for other_step in next_steps)


def describe_branch(
    trace: Trace,
    step: Step,
    branch: ast.If | ast.While,
    phrase_id: str,
    edited_node: ast.AST | None = None,
    line: int | None = None,
) -> str:
    """Describe the condition of `branch` at `step`, or its operand containing `edited_node`."""
    is_true = is_branch_taken(trace, step, branch)
    if is_true is None:
        return ""
    test, values = branch.test, get_variable_values(branch.test, step)
    evaluation_index = find_evaluation(
        trace, test, [other_step is step for other_step in trace.get_steps(step.line)].index(True)
    )
    if evaluation_index is not None:
        evaluation_index = _find_edited_operand(trace, evaluation_index, edited_node)
        values = get_operand_values(trace, evaluation_index) or get_variable_values(
            trace.evaluations[evaluation_index][0], step
        )
        is_true = bool(parse_literal(trace.evaluations[evaluation_index][1]))
    code = test if evaluation_index is None else trace.evaluations[evaluation_index][0]
    return render_phrase(
        phrase_id,
        line=line or step.line,
        code=code,
        truth=str(is_true).lower(),
        opposite=str(not is_true).lower(),
        when=describe_values(values),
    )


def _find_edited_operand(trace: Trace, evaluation_index: int, edited_node: ast.AST | None) -> int:
    """Return the evaluation index of the `and`/`or` operand that contains `edited_node`.

    The descent starts at `evaluation_index`. It stops at an operand whose value differs from
    its parent's.
    """
    node, value = trace.evaluations[evaluation_index]
    for operand in node.values if isinstance(node, ast.BoolOp) else ():
        for earlier_index in (
            reversed(range(evaluation_index))
            if edited_node and edited_node in find_nodes(operand, ast.AST)
            else ()
        ):
            if trace.evaluations[earlier_index][0] is node:
                break
            if trace.evaluations[earlier_index] == (operand, value):
                return _find_edited_operand(trace, earlier_index, edited_node)
    return evaluation_index


def describe_wrong_branch(
    statement: ast.stmt,
    example: Example,
    phrase_id: str = "wrong-branch",
    edited_node: ast.AST | None = None,
) -> str:
    """Describe the condition of `statement` if the repaired program first departs there."""
    divergence = example.divergence
    if (
        divergence
        and divergence.kind == "branch"
        and divergence.step.line == statement.lineno
        and isinstance(statement, ast.If | ast.While)
    ):
        return describe_branch(example.trace, divergence.step, statement, phrase_id, edited_node)
    return ""


def describe_guard(evidence: Evidence, trace: Trace, step: Step, phrase_id: str) -> str:
    """Describe the `if` condition whose outcome led to `step`."""
    statement = get_statement_at(evidence, step.line)
    parent = evidence.program.parents[statement] if statement else None
    earlier_steps = list(takewhile(lambda other_step: other_step is not step, trace.steps))
    for distance, earlier_step in enumerate(reversed(earlier_steps)):
        branch = get_statement_at(evidence, earlier_step.line)
        if isinstance(branch, ast.If) and earlier_step.function == step.function:
            is_early_exit = not distance and isinstance(branch.body[-1], ast.Return | ast.Continue)
            # In a recursion, a more distant step may belong to another frame.
            is_enclosing = branch is parent and not (
                distance and evidence.program.is_recursive(branch)
            )
            if is_early_exit or is_enclosing:
                return describe_branch(trace, earlier_step, branch, phrase_id, line=step.line)
    return ""
