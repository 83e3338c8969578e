"""Sentences about what one statement did in a trace."""

import ast
import re
from itertools import pairwise

from hints.diagnosis.catalogue import format_code, render_phrase
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.branches import describe_branch
from hints.diagnosis.explanations.outcomes import format_value, join_phrases, join_sentences
from hints.diagnosis.explanations.trace_queries import (
    describe_values,
    find_evaluation,
    get_operand_values,
    get_result_expression,
    get_statement_at,
    get_variable_values,
)
from hints.diagnosis.observations import Example, Step, Trace
from hints.diagnosis.program import find_calls, get_assigned_names, get_header, get_names


def describe_step(trace: Trace, step: Step, statement: ast.stmt) -> str:
    """Describe what one execution of `statement` did."""
    values = _get_term_values(trace, statement) or get_variable_values(get_header(statement), step)
    values_clause = describe_values(values)
    if isinstance(statement, ast.If | ast.While):
        return describe_branch(trace, step, statement, "branch")
    if isinstance(statement, ast.Return) and step.returned is not None:
        return render_phrase(
            "step-return", line=step.line, value=format_value(step.returned), when=values_clause
        )
    if step.output.strip() and find_calls(get_header(statement), "print"):
        return render_phrase(
            "step-output",
            line=step.line,
            value=format_value(step.output.strip()),
            when=values_clause,
        )
    for name, value in step.after.items():
        if name in get_names(get_header(statement)) and step.before.get(name) != value:
            if name in step.before:
                return render_phrase(
                    "step-change",
                    line=step.line,
                    name=name,
                    old=format_value(step.before[name]),
                    when=describe_values(
                        {code: text for code, text in values.items() if code != name}
                    ),
                    value=format_value(value),
                )
            return render_phrase(
                "step-assignment",
                line=step.line,
                name=name,
                value=format_value(value),
                when=values_clause,
            )
    for name in sorted(get_assigned_names(get_header(statement)) & step.after.keys()):
        return render_phrase(
            "step-unchanged",
            line=step.line,
            name=name,
            value=format_value(step.after[name]),
            when=describe_values({code: text for code, text in values.items() if code != name}),
        )
    return ""


def _get_term_values(trace: Trace, statement: ast.stmt) -> dict[str, str]:
    """Return both operands of the binary operation that `statement` evaluated exactly once."""
    operation = get_result_expression(statement) or getattr(statement, "value", None)
    if not isinstance(operation, ast.BinOp) or len(trace.get_steps(statement.lineno)) != 1:
        return {}
    if isinstance(operation.left, ast.BinOp) and type(operation.left.op) is type(operation.op):
        return {}
    return {
        format_code(node): value
        for node, value in trace.evaluations
        if node in (operation.left, operation.right)
    }


def describe_line_effect(evidence: Evidence, line: int | None, example: Example) -> str:
    """Describe the last execution of `line`, or the first in a recursion or a truncated trace."""
    statement, trace = get_statement_at(evidence, line), example.trace
    if not statement or isinstance(statement, ast.FunctionDef):
        return ""
    steps = trace.get_steps(statement.lineno)
    if not steps:
        return (
            ""
            if trace.is_truncated or not trace.steps
            else _describe_skipped_statement(evidence, statement, trace)
        )
    if isinstance(statement, ast.For):
        return describe_iterations(trace, statement)
    return describe_step(
        trace,
        steps[0 if trace.is_truncated or evidence.program.is_recursive(statement) else -1],
        statement,
    )


def _describe_skipped_statement(evidence: Evidence, statement: ast.stmt, trace: Trace) -> str:
    """Describe why `statement` never ran in `trace`, from the innermost executed block."""
    ancestor_chain = [statement, *evidence.program.iter_ancestors(statement)]
    for child, block in pairwise(ancestor_chain):
        if not (isinstance(block, ast.stmt) and (steps := trace.get_steps(block.lineno))):
            continue
        if (
            isinstance(block, ast.For)
            and not trace.get_steps(block.body[0].lineno)
            and child in block.body
            and not trace.error
        ):
            return render_phrase("loop-never-entered", line=statement.lineno, code=block.iter)
        if isinstance(block, ast.If | ast.While):
            return join_sentences(
                describe_branch(trace, steps[0], block, "branch"),
                render_phrase("step-skipped", line=statement.lineno),
            )
        break
    return render_phrase("step-skipped", line=statement.lineno)


def describe_evaluation(trace: Trace, node: ast.AST | None) -> str:
    """Describe the only evaluation of the operation `node`."""
    if not isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare):
        return ""
    evaluation_index = find_evaluation(trace, node, 0)
    if evaluation_index is None or find_evaluation(trace, node, 1) is not None:
        return ""
    return render_phrase(
        "evaluation",
        line=node.lineno,
        code=node,
        value=format_value(trace.evaluations[evaluation_index][1]),
        when=describe_values(get_operand_values(trace, evaluation_index)),
    )


def describe_iterations(trace: Trace, loop: ast.For) -> str:
    """Describe the first complete run of `loop` from the value of its iterable."""
    evaluation_index = find_evaluation(trace, loop.iter, 0)
    return (
        ""
        if evaluation_index is None
        else describe_iterable(loop.iter, trace.evaluations[evaluation_index][1])
    )


def parse_range(text: str) -> range | None:
    match = re.fullmatch(r"range\((-?\d{1,18}), (-?\d{1,18})(?:, (-?\d{1,18}))?\)", text)
    return range(int(match[1]), int(match[2]), int(match[3] or 1) or 1) if match else None


def describe_iterable(node: ast.expr, value: str) -> str:
    parsed_range = parse_range(value)
    if parsed_range is None:
        return render_phrase(
            "evaluation", line=node.lineno, code=node, value=format_value(value), when=""
        )
    if len(parsed_range) > 4:
        return render_phrase(
            "range-long", line=node.lineno, code=node, first=parsed_range[0], last=parsed_range[-1]
        )
    phrase_id = {0: "range-empty", 1: "range-single"}.get(len(parsed_range), "range-short")
    return render_phrase(
        phrase_id, line=node.lineno, code=node, values=join_phrases(list(map(str, parsed_range)))
    )
