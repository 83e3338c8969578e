"""Queries on the trace of the student's program."""

import ast
from collections.abc import Iterator, Mapping

from hints.diagnosis.catalogue import format_code, render_phrase
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.outcomes import format_value, join_phrases
from hints.diagnosis.observations import Step, Trace
from hints.diagnosis.program import (
    find_nodes,
    get_callee_name,
    get_names,
)

MAX_VARIABLES = 4
MAX_OPERAND_LENGTH = 50


def get_statement_at(evidence: Evidence, line: int | None) -> ast.stmt | None:
    return next(iter(evidence.program.find_on_line(line, ast.stmt)), None)


def get_result_expression(statement: ast.stmt) -> ast.expr | None:
    """Return the value that `statement` returns, or the only argument that it prints."""
    match statement:
        case ast.Return(value):
            return value
        case ast.Expr(ast.Call(args=[value]) as call) if get_callee_name(call) == "print":
            return value
    return None


def describe_values(values: Mapping[str, str]) -> str:
    """Return a clause such as " when `i` is `3`", or "" if `values` is empty."""
    phrases = [
        render_phrase("value", code=code, value=format_value(value))
        for code, value in values.items()
        if len(value) <= MAX_OPERAND_LENGTH
    ]
    return render_phrase("when", values=join_phrases(phrases[:MAX_VARIABLES])) if phrases else ""


def get_variable_values(code: ast.AST, step: Step) -> dict[str, str]:
    """Return the value before `step` of each variable that `code` reads."""
    local_names = {
        name for node in find_nodes(code, ast.comprehension) for name in get_names(node.target)
    }
    local_names |= {argument.arg for argument in find_nodes(code, ast.arg)}
    updated_names = get_names(code.target) if isinstance(code, ast.AugAssign) else set()
    names = [
        name.id
        for name in find_nodes(code, ast.Name)
        if isinstance(name.ctx, ast.Load) or name.id in updated_names
    ]
    return {
        name: step.before[name] for name in names if name in step.before and name not in local_names
    }


def get_operand_values(trace: Trace, evaluation_index: int) -> dict[str, str]:
    """Return the values of the operands at `evaluation_index`, in evaluation order.

    An operand is a variable, subscript or call, whichever is outermost.
    """
    node = trace.evaluations[evaluation_index][0]
    values: dict[ast.AST, str] = {}
    for other_node, value in reversed(trace.evaluations[:evaluation_index]):
        if other_node is node:
            break
        values.setdefault(other_node, value)

    def iter_operands(parent: ast.AST) -> Iterator[ast.AST]:
        for child in ast.iter_child_nodes(parent):
            is_atomic = isinstance(child, ast.Name | ast.Subscript | ast.Call | ast.Attribute)
            if is_atomic and child in values and get_callee_name(child) not in ("str", "range"):
                yield child
            elif not isinstance(
                child, ast.comprehension | ast.Lambda | ast.GeneratorExp | ast.ListComp
            ):
                yield from iter_operands(child)

    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
        return {}
    return {format_code(operand): values[operand] for operand in iter_operands(node)}


def find_evaluation(trace: Trace, node: ast.AST, index: int) -> int | None:
    """Return the index in `trace.evaluations` of evaluation number `index` of `node`."""
    evaluation_indexes = [
        evaluation_index
        for evaluation_index, (other_node, _) in enumerate(trace.evaluations)
        if other_node is node
    ]
    return evaluation_indexes[index] if index < len(evaluation_indexes) else None
