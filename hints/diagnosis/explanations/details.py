"""Selection of the traced sentences that go between a message's outcome and its template."""

import ast
from dataclasses import replace

from hints.diagnosis.catalogue import render_phrase
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.branches import describe_guard, describe_wrong_branch
from hints.diagnosis.explanations.differences import describe_difference
from hints.diagnosis.explanations.effects import describe_edit_effect
from hints.diagnosis.explanations.origins import (
    describe_crash_values,
    describe_result_origin,
    describe_wrong_part,
    find_result_step,
)
from hints.diagnosis.explanations.outcomes import join_sentences
from hints.diagnosis.explanations.side_effects import (
    describe_modified_argument,
    describe_side_effect_origin,
)
from hints.diagnosis.explanations.steps import describe_evaluation, describe_line_effect
from hints.diagnosis.explanations.trace_queries import get_result_expression, get_statement_at
from hints.diagnosis.findings import Claim, Finding
from hints.diagnosis.observations import Example, VerifiedRepair
from hints.diagnosis.program import parse_literal

TEXT_MISTAKES = ("wrong-joining", "wrong-print", "wrong-path")
RESULT_MISTAKES = ("wrong-expression", "wrong-recursion", "wrong-value-returned")
LOOKUP_MISTAKES = (
    "past-the-end",
    "wrong-variable",
    "wrong-position",
    "wrong-expression",
    *TEXT_MISTAKES,
)


def describe_details(
    evidence: Evidence, finding: Finding, repair: VerifiedRepair | None, example: Example
) -> str:
    """Return the most specific sentences that the trace in `example` supports, or ""."""
    is_unexplained = finding.mistake == "wrong-path"
    if is_unexplained and (side_effect := describe_side_effect_origin(evidence, example)):
        return side_effect
    detail = (
        _describe_result(evidence, finding, example)
        or _describe_blamed_line(evidence, finding, repair, example)
        or describe_crash_values(evidence, example)
    )
    if not (detail or example.trace.error):
        if is_unexplained or (finding.is_edit and finding.rule_id != "extra-step.print-edit"):
            detail = join_sentences(
                describe_difference(example), describe_result_origin(evidence, example)
            )
        else:
            detail = describe_evaluation(example.trace, finding.node)
    statement = get_statement_at(evidence, finding.line)
    if detail and statement and finding.mistake in LOOKUP_MISTAKES:
        return join_sentences(detail, describe_modified_argument(evidence, statement, example))
    return detail


def _describe_result(evidence: Evidence, finding: Finding, example: Example) -> str:
    """Describe the result of `example` if that explains `finding` best, or return ""."""
    if finding.mistake in ("missing-case", "wrong-path") and is_answer_never_given(
        evidence, example
    ):
        return render_phrase("answer-never-given")
    statement = get_statement_at(evidence, finding.line)
    is_about_text = finding.mistake in TEXT_MISTAKES or finding.rule_id in (
        "output-spacing.spaces",
        "wrong-for-empty.literal",
    )
    if not is_about_text or isinstance(statement, ast.If) or example.trace.error:
        return ""
    line_effect = (
        describe_line_effect(evidence, finding.line, example)
        if finding.is_edit
        else _describe_blamed_line(evidence, finding, None, example)
    )
    return describe_wrong_part(example) or join_sentences(describe_difference(example), line_effect)


def _describe_blamed_line(
    evidence: Evidence, finding: Finding, repair: VerifiedRepair | None, example: Example
) -> str:
    statement, trace = get_statement_at(evidence, finding.line), example.trace
    step = find_result_step(evidence, example)
    is_literal_result = statement and isinstance(get_result_expression(statement), ast.Constant)
    is_about_value = finding.mistake in ("wrong-path", "wrong-condition") or (
        finding.is_edit and isinstance(finding.node, ast.expr)
    )
    if step and step.line == finding.line and is_literal_result and is_about_value:
        return describe_guard(evidence, trace, step, "guard")
    if repair and finding.is_edit:
        shown_example = example if repair.is_complete else replace(example, repaired_trace=None)
        effect = describe_edit_effect(evidence, repair.edits[0], shown_example, repair.is_complete)
        is_result = step and step.line == finding.line and finding.mistake in RESULT_MISTAKES
        return join_sentences(describe_difference(example), effect) if is_result else effect
    if finding.mistake == "first-pass-exit" and not trace.get_steps(finding.line or 0):
        return describe_line_effect(evidence, finding.line, example)
    if finding.claim is Claim.SYMPTOM and trace.error in ("", "timeout"):
        return describe_line_effect(evidence, finding.line, example)
    if statement and repair and repair.is_complete and isinstance(repair.edits[0].node, ast.expr):
        # A shadowing condition may be right in itself, and only in the wrong position.
        is_shadowing = finding.mistake == "unreachable-branch"
        return describe_wrong_branch(
            statement, example, "branch" if is_shadowing else "wrong-branch"
        )
    return ""


def is_answer_never_given(evidence: Evidence, example: Example) -> bool:
    """Return whether every result is a string literal that differs from `example.expected`."""
    values = [statement.value for statement in evidence.find_returns()]
    if not example.is_call:
        values = [argument for call in evidence.find_prints() for argument in call.args]
    expected = parse_literal(example.expected) if example.is_call else example.expected.strip()
    texts = [
        value.value
        for value in values
        if isinstance(value, ast.Constant) and isinstance(value.value, str)
    ]
    is_single_word = isinstance(expected, str) and len(expected.split()) == 1
    return (
        is_single_word
        and not example.trace.error
        and 0 < len(texts) == len(values)
        and expected not in texts
    )
