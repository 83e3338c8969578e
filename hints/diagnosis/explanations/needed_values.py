"""Sentences about the values that the repaired program has where the student's program differs."""

import ast

from hints.diagnosis.catalogue import render_phrase
from hints.diagnosis.evidence import split_call_case
from hints.diagnosis.explanations.outcomes import format_value
from hints.diagnosis.observations import AppliedEdit, Example, Trace
from hints.diagnosis.program import get_names, parse_literal


def describe_needed_variable(
    edit: AppliedEdit, statement: ast.stmt, example: Example, phrase_id: str
) -> str:
    """Describe the variable that `statement` first sets differently in the two runs."""
    divergence = example.divergence
    # The repaired value of a literal assignment would be the edit itself.
    value = getattr(statement, "value", None) or statement
    variables = {"input", *(divergence.step.before if divergence else ())}
    is_literal = not variables & (get_names(value) | get_names(edit.new or value))
    if (
        is_literal
        or (divergence and _is_expected_result(divergence.repaired, example))
        or not (example.repaired_trace and divergence and divergence.kind == "variable")
        or not (divergence.step.line == edit.line and divergence.actual and divergence.repaired)
    ):
        return ""
    return render_phrase(
        phrase_id,
        line=edit.line,
        name=divergence.variable,
        value=format_value(divergence.actual),
        needed=format_value(divergence.repaired),
    )


def _is_expected_result(value: str | None, example: Example) -> bool:
    """Return whether the message's first sentence already shows `value` as the answer."""
    expected = parse_literal(example.expected.strip())
    if example.is_call and split_call_case(example.input)[1] and isinstance(expected, list | tuple):
        expected = next(iter(expected), None)
    return value == repr(expected)


def describe_needed_iteration(loop: ast.stmt, example: Example) -> str:
    """Describe a value of the variable of `loop` that occurs in only one trace of `example`."""
    trace, repaired_trace = example.trace, example.repaired_trace
    if not (isinstance(loop, ast.For) and isinstance(loop.target, ast.Name) and repaired_trace):
        return ""
    name, line = loop.target.id, loop.body[0].lineno
    if trace.is_truncated or repaired_trace.is_truncated or name == "_" or line == loop.lineno:
        return ""

    def get_values(program_trace: Trace) -> list[str]:
        return [step.before[name] for step in program_trace.get_steps(line) if name in step.before]

    actual_values, expected_values = get_values(trace), get_values(repaired_trace)
    missing_values = [
        value for value in expected_values if value not in actual_values and not trace.error
    ]
    extra_values = [value for value in actual_values if value not in expected_values]
    if not (missing_values or extra_values):
        return ""
    if extra_values and extra_values[0] != actual_values[0]:
        # The repair may drop more passes than necessary, so name the outermost one.
        extra_values.reverse()
    phrase_id = "loop-misses" if missing_values else "loop-exceeds"
    return render_phrase(
        phrase_id, name=name, value=format_value((missing_values or extra_values)[0])
    )


def get_needed_value(
    example: Example, edit: AppliedEdit, focus_node: ast.AST, evaluation_index: int
) -> str:
    """Return the repaired value of `focus_node`, unless that reveals a literal in the repair."""
    if focus_node is not edit.node or not (
        example.repaired_trace and edit.new and get_names(edit.new)
    ):
        return ""
    index = sum(node is focus_node for node, _ in example.trace.evaluations[:evaluation_index])
    values = example.repaired_trace.node_values[index : index + 1]
    return "".join(
        value for value in values if value != example.trace.evaluations[evaluation_index][1]
    )
