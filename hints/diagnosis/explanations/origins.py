"""Sentences about the values behind a crash or a wrong result."""

import ast
import re
from itertools import takewhile

from hints.diagnosis.catalogue import format_code, render_phrase
from hints.diagnosis.evidence import Evidence, split_call_case
from hints.diagnosis.execution.tracer import MAX_EVALUATIONS
from hints.diagnosis.explanations.branches import describe_branch, describe_guard
from hints.diagnosis.explanations.differences import find_wrong_word
from hints.diagnosis.explanations.outcomes import format_value, join_phrases, join_sentences
from hints.diagnosis.explanations.side_effects import describe_side_effect_origin
from hints.diagnosis.explanations.trace_queries import (
    MAX_VARIABLES,
    describe_values,
    get_operand_values,
    get_statement_at,
    get_variable_values,
)
from hints.diagnosis.observations import Example, Step, Trace
from hints.diagnosis.program import get_callee_name, get_header, get_loaded_names, parse_literal

CONVERSION_ERROR = re.compile(
    r"ValueError: (?:invalid literal for int|could not convert string)[^:]*: (.+)"
)
ENCLOSING_PUNCTUATION = "'\",!?:()"


def _get_failed_lookup_values(evidence: Evidence, trace: Trace) -> dict[str, str]:
    """Return the container and the index of the subscript that raised, if they were recorded."""
    if not (trace.evaluations and trace.error.startswith(("IndexError", "KeyError"))):
        return {}
    subscript = evidence.program.parents[trace.evaluations[-1][0]]
    is_capped = len(trace.evaluations) >= MAX_EVALUATIONS
    if (
        is_capped
        or not isinstance(subscript, ast.Subscript)
        or subscript.lineno != trace.error_line
    ):
        return {}
    values = dict(trace.evaluations)
    return {
        format_code(node): values[node]
        for node in (subscript.value, subscript.slice)
        if node in values
    }


def describe_crash_values(evidence: Evidence, example: Example) -> str:
    trace = example.trace
    if conversion_match := CONVERSION_ERROR.fullmatch(trace.error):
        return render_phrase("crash-text", value=format_value(conversion_match[1]))
    statement = get_statement_at(evidence, trace.error_line)
    is_recorded = (
        trace.steps and not trace.is_truncated and trace.steps[-1].line == trace.error_line
    )
    if not (statement and is_recorded) or trace.error.startswith(
        ("timeout", "NameError", "UnboundLocal", "EOFError")
    ):
        return ""
    values = _get_failed_lookup_values(evidence, trace) or get_variable_values(
        get_header(statement), trace.steps[-1]
    )
    phrases = [
        render_phrase("value", code=name, value=format_value(value))
        for name, value in values.items()
    ]
    return (
        render_phrase("crash-values", values=join_phrases(phrases[:MAX_VARIABLES]))
        if phrases
        else ""
    )


def find_result_step(evidence: Evidence, example: Example) -> Step | None:
    """Return the step that returned the result, or that printed its first wrong line."""
    trace = example.trace
    if trace.error or not trace.steps:
        return None
    if example.is_call:
        # Steps are in order of starting, so the outermost frame's `return` is the first match.
        function_name = next(
            (step.function for step in trace.steps if step.function != "<module>"), ""
        )
        return_steps = [
            step
            for step in trace.steps
            if step.function == function_name
            and step.returned is not None
            and isinstance(get_statement_at(evidence, step.line), ast.Return)
        ]
        returned_repr = _get_returned_text(example)
        return next((step for step in return_steps if step.returned == returned_repr), None)
    output_text = ""
    for step in trace.steps:
        statement = get_statement_at(evidence, step.line)
        if isinstance(statement, ast.Expr) and get_callee_name(statement.value) == "print":
            output_text += step.output
            words = output_text.split()
            if words != example.expected.split()[: len(words)]:
                return step
    return None


def _get_returned_text(example: Example) -> str | None:
    """Return the `repr` returned in `example`, or None if only a side effect is wrong."""
    if not split_call_case(example.input)[1]:
        return example.trace.result
    match parse_literal(example.expected.strip()), parse_literal(example.trace.result):
        case [expected, *_], [actual, *_] if expected != actual:
            return repr(actual)
    return None


def describe_wrong_part(example: Example) -> str:
    """Describe the expression that produced the only wrong word in the result of `example`."""
    if example.trace.error or not (words := find_wrong_word(example)):
        return ""
    expected_word, actual_word = (word.strip(ENCLOSING_PUNCTUATION) for word in words)
    evaluation_indexes = [
        evaluation_index
        for evaluation_index, (_, text) in enumerate(example.trace.evaluations)
        if text.strip("'") == actual_word
    ]
    if not (evaluation_indexes and expected_word and actual_word) or expected_word == actual_word:
        return ""
    return render_phrase(
        "origin-part",
        value=format_value(actual_word),
        code=example.trace.evaluations[evaluation_indexes[-1]][0],
        when=describe_values(get_operand_values(example.trace, evaluation_indexes[-1])),
        needed=format_value(expected_word),
    )


def describe_result_origin(evidence: Evidence, example: Example) -> str:
    """Describe the condition or expression that determined the result of `example`."""
    trace = example.trace
    if trace.error or trace.is_truncated or not trace.steps:
        return ""
    if side_effect_sentence := describe_side_effect_origin(evidence, example):
        return side_effect_sentence
    step = find_result_step(evidence, example)
    statement = get_statement_at(evidence, step.line) if step else None
    if not (step and statement):
        return _describe_missing_result(evidence, example)
    values = get_variable_values(statement, step)
    is_partial = not example.is_call and step.output.strip() != trace.result.strip()
    if is_partial:
        origin_sentence = render_phrase(
            "origin-output", code=statement, when=describe_values(values)
        )
        guard_sentence = describe_guard(evidence, trace, step, "origin-guard")
        return join_sentences(
            origin_sentence,
            guard_sentence or _describe_copied_variable(evidence, trace, step, values),
        )
    last_statement = get_statement_at(evidence, trace.steps[-1].line)
    if not values and isinstance(last_statement, ast.Return) and not example.is_call:
        # The printed value is the result of a call.
        step, statement = trace.steps[-1], last_statement
        values = get_variable_values(statement, step)
    if not values:
        return describe_guard(evidence, trace, step, "origin-branch")
    return _describe_copied_variable(evidence, trace, step, values) or render_phrase(
        "origin-expression", code=statement, when=describe_values(values)
    )


def _describe_missing_result(evidence: Evidence, example: Example) -> str:
    trace = example.trace
    last_statement = get_statement_at(evidence, trace.steps[-1].line)
    is_missing = trace.result == "None" if example.is_call else not trace.result
    if is_missing and isinstance(last_statement, ast.If):
        return describe_branch(trace, trace.steps[-1], last_statement, "origin-branch")
    return render_phrase("origin-no-output") if is_missing and not example.is_call else ""


def _describe_copied_variable(
    evidence: Evidence, trace: Trace, step: Step, values: dict[str, str]
) -> str:
    """If `step` only outputs the variable in `values`, describe the last change to it."""
    result = (step.returned or step.output).strip().strip("'")
    if {value.strip("'") for value in values.values()} != {result}:
        return ""
    name = next(iter(values))
    modifying_steps = [
        earlier_step
        for earlier_step in takewhile(lambda other_step: other_step is not step, trace.steps)
        if earlier_step.function == step.function
        and earlier_step.before.get(name) != earlier_step.after.get(name)
    ]
    statement = get_statement_at(evidence, modifying_steps[-1].line) if modifying_steps else None
    if not statement or evidence.program.is_recursive(statement):
        return ""
    if len(modifying_steps) == 1 and not get_loaded_names(statement):
        return render_phrase("origin-unchanged", name=name, code=statement)
    values_clause = describe_values(get_variable_values(get_header(statement), modifying_steps[-1]))
    return render_phrase("origin-assignment", code=statement, when=values_clause)
