"""Sentences about the behaviour that a verified edit changes. The edit itself is never quoted."""

import ast
from itertools import takewhile

from hints.diagnosis.catalogue import MAX_CODE_LENGTH, render_phrase
from hints.diagnosis.data_flow import get_updated_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.branches import (
    describe_branch,
    describe_wrong_branch,
    is_branch_taken,
)
from hints.diagnosis.explanations.needed_values import (
    describe_needed_iteration,
    describe_needed_variable,
    get_needed_value,
)
from hints.diagnosis.explanations.outcomes import format_value, join_sentences
from hints.diagnosis.explanations.replacements import narrow_replacement
from hints.diagnosis.explanations.steps import (
    describe_iterable,
    describe_line_effect,
    describe_step,
)
from hints.diagnosis.explanations.trace_queries import (
    describe_values,
    find_evaluation,
    get_operand_values,
)
from hints.diagnosis.observations import AppliedEdit, Example
from hints.diagnosis.program import (
    LOOPS,
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_header,
    get_loaded_names,
    get_names,
    parse_literal,
)

MAX_REPEATED_LENGTH = 20
"""A longer value that is already shown as the result is not shown again."""


def describe_edit_effect(
    evidence: Evidence, edit: AppliedEdit, example: Example, is_verified: bool
) -> str:
    """Describe the behaviour that `edit` changes in `example`.

    Expected values are stated only if `is_verified`, which means that the repair passes every case.
    """
    statement = evidence.program.get_statement(edit.node)
    if isinstance(edit.node, ast.stmt):
        sentence = _describe_statement_edit(evidence, edit, statement, example)
    else:
        sentence = describe_wrong_branch(
            statement, example, "wrong-branch" if is_verified else "branch", edit.node
        ) or _describe_expression_edit(evidence, edit, statement, example)
    is_result_statement = (
        isinstance(statement, ast.Return)
        or get_callee_name(getattr(statement, "value", None)) == "print"
    )
    if (
        sentence
        or example.trace.error
        or edit.kind != "replace"
        or not get_loaded_names(get_header(statement)) - {"print"}
    ):
        return sentence
    if is_result_statement and not evidence.program.is_recursive(statement):
        return ""
    return _describe_divergence(evidence, edit, example) or describe_line_effect(
        evidence, statement.lineno, example
    )


def _describe_statement_edit(
    evidence: Evidence, edit: AppliedEdit, statement: ast.stmt, example: Example
) -> str:
    trace = example.trace
    steps = trace.get_steps(statement.lineno)
    if (
        edit.kind in ("outdent", "indent", "hoist", "sink")
        and not trace.is_truncated
        and not isinstance(statement, LOOPS)
    ):
        phrase_id = {0: "step-skipped", 1: "runs-once"}.get(len(steps), "runs")
        return render_phrase(phrase_id, line=statement.lineno, count=len(steps))
    if edit.kind == "else" and isinstance(statement, ast.If):
        for step in steps:
            if is_branch_taken(trace, step, statement) is False:
                return describe_branch(trace, step, statement, "branch")
    if edit.kind == "insert" and isinstance(edit.new, ast.Assign | ast.AugAssign | ast.Expr):
        for name in sorted(get_assigned_names(edit.new) | get_updated_names(edit.new)):
            values = {step.after.get(name) for step in steps} | {
                step.before.get(name) for step in steps
            }
            if len(values) == 1 and (value := values.pop()):
                return render_phrase(
                    "unchanged", line=statement.lineno, name=name, value=format_value(value)
                )
    if (
        edit.kind in ("delete", "swap")
        and steps
        and not isinstance(statement, ast.For)
        and not steps[0].output
    ):
        divergence = example.divergence
        step = (
            divergence.step if divergence and divergence.step.line == statement.lineno else steps[0]
        )
        return describe_step(trace, step, statement)
    return ""


def _describe_divergence(evidence: Evidence, edit: AppliedEdit, example: Example) -> str:
    divergence = example.divergence
    if not divergence or divergence.step.line != edit.line or edit.kind != "replace":
        return ""
    statement = evidence.program.get_statement(edit.node)
    return describe_needed_variable(
        edit, statement, example, "wrong-variable-value"
    ) or describe_step(example.trace, divergence.step, statement)


def _select_focus_expression(evidence: Evidence, node: ast.AST) -> ast.AST:
    """Return the smallest expression around `node` whose value shows the effect of editing it."""
    ancestors = [node, *evidence.program.iter_ancestors(node)]
    expressions = list(takewhile(lambda ancestor: not isinstance(ancestor, ast.stmt), ancestors))
    for expression in expressions:
        parent = evidence.program.parents[expression]
        is_condition = isinstance(parent, ast.IfExp) and parent.test is expression
        if is_condition or get_callee_name(expression) == "range":
            return expression
    for expression in expressions:
        parent = evidence.program.parents[expression]
        is_index = any(
            isinstance(outer_expression, ast.Subscript)
            and expression in find_nodes(outer_expression.slice, ast.AST)
            for outer_expression in expressions
        )
        is_fragment = (
            is_index
            or isinstance(expression, ast.Slice | ast.FormattedValue | ast.Starred)
            or isinstance(parent, ast.Slice)
        )
        if isinstance(expression, ast.expr) and get_names(expression) and not is_fragment:
            return expression
    return node


def _find_differing_evaluation_index(
    example: Example, edit: AppliedEdit, focus_node: ast.AST
) -> int | None:
    """Return the index of the evaluation of `focus_node` at which the two runs first differ."""
    trace, divergence = example.trace, example.divergence
    evaluation_count = sum(node is focus_node for node, _ in trace.evaluations)
    if (
        divergence
        and divergence.step.line == edit.line
        and evaluation_count == len(trace.get_steps(edit.line))
    ):
        return find_evaluation(trace, focus_node, divergence.occurrence - 1)
    repaired_values = example.repaired_trace.node_values if example.repaired_trace else ()
    pairs = enumerate(zip(trace.node_values, repaired_values, strict=False))
    index = next(
        (index for index, (actual, repaired_value) in pairs if actual != repaired_value), 0
    )
    return find_evaluation(
        trace, focus_node, index if evaluation_count == len(trace.node_values) else 0
    )


def _describe_expression_edit(
    evidence: Evidence, edit: AppliedEdit, statement: ast.stmt, example: Example
) -> str:
    trace = example.trace
    function_name = getattr(evidence.program.get_scope(statement), "name", "")
    # Recursive calls interleave the evaluations of different frames.
    if function_name and find_calls(get_header(statement), function_name):
        return ""
    focus_node = _select_focus_expression(
        evidence, narrow_replacement(edit.node, edit.new or edit.node)[0]
    )
    evaluation_index = _find_differing_evaluation_index(example, edit, focus_node)
    if (
        evaluation_index is None
        or not isinstance(focus_node, ast.expr)
        or (
            not get_names(focus_node) & evidence.program.bindings.keys()
            and not find_calls(focus_node, "input", "range")
        )
        or get_callee_name(focus_node) == "print"
    ):
        return ""
    value = trace.evaluations[evaluation_index][1]
    if get_callee_name(focus_node) == "range":
        return join_sentences(
            describe_iterable(focus_node, value), describe_needed_iteration(statement, example)
        )
    if isinstance(statement, ast.Expr) and statement.value is focus_node:
        return ""
    values_clause = describe_values(get_operand_values(trace, evaluation_index))
    if getattr(evidence.program.parents[focus_node], "test", None) is focus_node:
        is_true = bool(parse_literal(value))
        is_negated = get_needed_value(example, edit, focus_node, evaluation_index) == str(
            not is_true
        )
        return render_phrase(
            "wrong-branch" if is_negated else "branch",
            line=edit.line,
            code=focus_node,
            truth=str(is_true).lower(),
            opposite=str(not is_true).lower(),
            when=values_clause,
        )
    is_result = value.strip("'\"") in trace.result
    if is_result and (
        len(ast.unparse(focus_node)) > MAX_CODE_LENGTH or len(value) > MAX_REPEATED_LENGTH
    ):
        return ""
    sentence = render_phrase(
        "evaluation", line=edit.line, code=focus_node, value=format_value(value), when=values_clause
    )
    expected_value = get_needed_value(example, edit, focus_node, evaluation_index)
    is_recursive = evidence.program.is_recursive(statement) or (
        edit.new and function_name and find_calls(edit.new, function_name)
    )
    if (
        expected_value
        and not is_recursive
        and expected_value.strip("'") != example.expected.strip().strip("'")
    ):
        return f"{sentence} {render_phrase('needed', needed=format_value(expected_value))}"
    is_assigned = (
        isinstance(statement, ast.Assign)
        and statement.value is focus_node
        and isinstance(statement.targets[0], ast.Name)
    )
    phrase_id = "needed" if is_assigned else "needed-variable"
    return join_sentences(sentence, describe_needed_variable(edit, statement, example, phrase_id))
