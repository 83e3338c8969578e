"""Assembly of a complete message from a finding and the observations about its line."""

import ast
from dataclasses import replace

from hints.diagnosis.answer_diff import is_reordering
from hints.diagnosis.catalogue import create_finding, render_phrase, update_fields
from hints.diagnosis.comparison import count_nodes
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.classification import classify_edit
from hints.diagnosis.explanations.details import describe_details, is_answer_never_given
from hints.diagnosis.explanations.differences import describe_common_difference, describe_difference
from hints.diagnosis.explanations.input_categories import find_failing_input_category
from hints.diagnosis.explanations.origins import (
    describe_crash_values,
    describe_result_origin,
)
from hints.diagnosis.explanations.outcomes import describe_outcome, join_sentences
from hints.diagnosis.explanations.suspects import (
    explain_line,
    explain_misplaced_answer,
    explain_traced_line,
    generalize_doubtful_edit,
)
from hints.diagnosis.explanations.trace_queries import get_statement_at
from hints.diagnosis.findings import Claim, Finding
from hints.diagnosis.observations import AppliedEdit, Example, Observations, VerifiedRepair
from hints.diagnosis.program import has_node

MAX_NEW_RESULT_NODES = 6
GENERIC_CRASH_RULES = ("past-the-end.subscript", "past-the-end.line", "crash.line")
LITERAL_RESULT_RULES = ("wrong-literal.edit", "wrong-value-returned.edit", "wrong-path.line")


def explains_cause(finding: Finding, repair: VerifiedRepair | None) -> bool:
    """Return False if `finding` is a symptom, or if `repair` does not indicate the fault."""
    if repair and finding.is_edit:
        return 2 * repair.fixed_count >= repair.failing_count and not _is_bypass(repair.edits[0])
    return finding.claim is not Claim.SYMPTOM


def _is_bypass(edit: AppliedEdit) -> bool:
    """Return whether `edit` adds code that computes the result in place of the student's code."""
    if not edit.new or count_nodes(edit.new) <= MAX_NEW_RESULT_NODES:
        return False
    if edit.kind == "replace":
        return isinstance(edit.node, ast.Constant) and not has_node(edit.new, ast.JoinedStr)
    return edit.kind in ("insert", "else") and isinstance(edit.new, ast.Return)


def explain_finding(evidence: Evidence, finding: Finding, observations: Observations) -> Finding:
    """Return `finding` with the values from `observations.example` added to its message."""
    example, repair = observations.example, observations.repair
    statement = get_statement_at(evidence, finding.line)
    if finding.rule_id in GENERIC_CRASH_RULES and repair and repair.is_complete:
        edit = repair.edits[0]
        edit_finding = classify_edit(evidence, edit.kind, edit.node, edit.new)
        finding = (
            replace(edit_finding, line=finding.line)
            if explains_cause(edit_finding, repair)
            else finding
        )
    if finding.is_edit and statement and not explains_cause(finding, repair):
        # Such an edit is evidence for its line, but not for its category.
        finding = explain_line(evidence, statement)
    if finding.mistake == "wrong-path" and not (example or repair):
        # Nothing that was observed supports these topics, so the question's tags apply.
        return replace(finding, topics=())
    if statement and repair and finding.is_edit:
        finding = generalize_doubtful_edit(finding, statement, repair)
    if not example and (finding.is_edit or finding.mistake == "wrong-path"):
        return update_fields(finding, prefix=describe_common_difference(evidence.wrong_answers))
    if not example or _is_unrelated(evidence, finding, example):
        return finding
    if statement and finding.rule_id in LITERAL_RESULT_RULES:
        finding = explain_misplaced_answer(evidence, statement, example) or finding
    detail = describe_details(evidence, finding, repair, example)
    if statement and finding.rule_id == "wrong-path.line" and detail and not example.trace.error:
        finding = explain_traced_line(evidence, finding, statement, example)
    return update_fields(finding, prefix=f"{describe_outcome(example)} {detail}".strip())


def _is_unrelated(evidence: Evidence, finding: Finding, example: Example) -> bool:
    """Return whether `example` fails for a reason other than the one that `finding` gives."""
    trace = example.trace
    if trace.error:
        return (
            finding.mistake in ("no-return", "print-for-return")
            and trace.error_line != finding.line
            and "NoneType" not in trace.error
        )
    crash_line = int(finding.fields.get("crash_line", finding.line or 0))
    if finding.claim in (Claim.ORIGIN, Claim.OBSERVATION) and any(
        crash.line == crash_line for crash in evidence.iter_crashes()
    ):
        return True
    is_skipped = (
        bool(trace.steps) and not trace.is_truncated and not trace.get_steps(finding.line or 0)
    )
    needs_execution = finding.is_edit and isinstance(finding.node, ast.expr)
    is_unexplained = finding.mistake == "wrong-path"
    return is_skipped and not is_unexplained and (needs_execution or not example.repaired_trace)


def describe_symptom(evidence: Evidence, example: Example | None) -> Finding:
    """Return a finding with no line, stating only what `evidence` and `example` show."""
    is_call = any(result.case.is_call for result in evidence.failures)
    mistake = "wrong-answer" if is_call else "wrong-output"
    category = find_failing_input_category(evidence.passes, evidence.failures)
    if category:
        finding = create_finding(
            "wrong-for-special-input.category", None, category=render_phrase(f"input-{category}")
        )
    elif evidence.passes:
        finding = create_finding(
            f"{mistake}.sometimes", None, topics=_infer_symptom_topics(evidence)
        )
    else:
        finding = create_finding(f"{mistake}.always", None)
    if not example:
        return update_fields(finding, prefix=describe_common_difference(evidence.wrong_answers))
    if example.trace.error:
        detail = describe_crash_values(evidence, example)
    elif is_answer_never_given(evidence, example):
        detail = render_phrase("answer-never-given")
    else:
        origin = describe_result_origin(evidence, example)
        detail = join_sentences(describe_difference(example), origin)
        if origin and not category:
            finding = create_finding(f"{mistake}.traced", None, topics=finding.topics)
    return update_fields(finding, prefix=f"{describe_outcome(example)} {detail}".strip())


def _infer_symptom_topics(evidence: Evidence) -> list[str]:
    results = evidence.wrong_answers
    if results and all(result.actual in ("", None) for result in results):
        return ["edge-cases", "if-else"]
    return ["sorting"] * (
        "sorting" in evidence.question.topics and any(map(is_reordering, results))
    )


def mention_other_faults(finding: Finding, other_fault_count: int) -> Finding:
    """Return `finding`, with a note about further faults if `other_fault_count` is not 0."""
    return (
        update_fields(finding, suffix=render_phrase("other-faults"))
        if other_fault_count
        else finding
    )
