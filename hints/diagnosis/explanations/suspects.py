"""Findings for a suspected line whose cause is not verified. They state only what was traced."""

import ast
from dataclasses import replace

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.branches import describe_guard
from hints.diagnosis.explanations.origins import find_result_step
from hints.diagnosis.explanations.side_effects import describe_side_effect_origin
from hints.diagnosis.explanations.trace_queries import get_result_expression, get_statement_at
from hints.diagnosis.findings import Finding
from hints.diagnosis.observations import Example, VerifiedRepair
from hints.diagnosis.program import LOOPS, parse_literal
from hints.diagnosis.topic_inference import get_statement_topics

MIN_DISTINCTIVE_LENGTH = 3
OPERAND_MISTAKES = (
    "wrong-variable",
    "wrong-division",
    "wrong-position",
    "wrong-call",
    "wrong-formula",
    "precedence",
)


def explain_line(evidence: Evidence, statement: ast.stmt) -> Finding:
    """Return a finding for a suspected statement that has neither a repair nor a rule."""
    topics = get_statement_topics(evidence, statement)
    return create_finding(
        "wrong-path.line",
        statement,
        topics=topics,
        code=statement.test if isinstance(statement, ast.If) else statement,
    )


def explain_traced_line(
    evidence: Evidence, finding: Finding, statement: ast.stmt, example: Example
) -> Finding:
    """Specialize a "wrong-path.line" finding by the role that `statement` has in `example`."""
    step, result_expression = find_result_step(evidence, example), get_result_expression(statement)
    result_statement = get_statement_at(evidence, step.line) if step else None
    fields: dict[str, object]
    match statement:
        case _ if describe_side_effect_origin(evidence, example):
            rule_suffix, fields = "side-effect", {}
        case _ if not example.trace.get_steps(statement.lineno):
            rule_suffix, fields = "step", {}
        case _ if result_expression and (
            result_statement is statement or _prints_unexpected_text(statement, example)
        ):
            is_constant = (
                isinstance(result_expression, ast.Constant)
                and not evidence.program.find_enclosing(statement, ast.If, *LOOPS)
                and evidence.find_sole_result_node()
                in (statement, getattr(statement, "value", None))
                and len({case.expected for case in evidence.question.spec.cases}) > 1
            )
            rule_suffix, fields = (
                "constant" if is_constant else "result",
                {"code": result_expression},
            )
        case ast.If() if result_statement in (*statement.body, *statement.orelse) and step:
            rule_suffix, fields = "deciding", {"result_line": step.line}
        case ast.If() | ast.While():
            rule_suffix, fields = "condition", {}
        case ast.For():
            rule_suffix, fields = "loop", {}
        case ast.Assign(targets=[ast.Name(id=target_name)]) if _is_result_value(
            example.trace.get_steps(statement.lineno)[-1].after.get(target_name, ""), example
        ):
            rule_suffix, fields = "result", {"code": statement.value}
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target):
            rule_suffix, fields = "assignment", {"name": target}
        case _:
            rule_suffix, fields = "step", {}
    traced_finding = create_finding(
        f"wrong-path.{rule_suffix}", statement, topics=finding.topics, **fields
    )
    return replace(traced_finding, line=finding.line)


def _is_result_value(value: str, example: Example) -> bool:
    """Return whether `value` equals the result of `example` and is too long for coincidence."""
    result = example.trace.result.strip().strip("'")
    return len(result) >= MIN_DISTINCTIVE_LENGTH and value.strip("'") == result


def _prints_unexpected_text(statement: ast.stmt, example: Example) -> bool:
    step = example.trace.get_steps(statement.lineno)[-1]
    return not example.is_call and step.output.strip() not in example.expected


def explain_misplaced_answer(
    evidence: Evidence, statement: ast.stmt, example: Example
) -> Finding | None:
    """Return a finding if `statement` gives a literal that is the answer to other inputs.

    Replacing the literal can repair such a program although the fault is in its conditions.
    """
    step, result_expression = find_result_step(evidence, example), get_result_expression(statement)
    if not (step and step.line == statement.lineno and isinstance(result_expression, ast.Constant)):
        return None
    expected_strings = [case.expected.strip() for case in evidence.question.spec.cases]
    is_expected_value = (
        result_expression.value in map(parse_literal, expected_strings)
        if example.is_call
        else str(result_expression.value) in expected_strings
    )
    guard_sentence = describe_guard(evidence, example.trace, step, "guard")
    if not (
        is_expected_value and guard_sentence and isinstance(result_expression.value, str | bool)
    ):
        return None
    return create_finding("wrong-condition.result", statement, code=result_expression)


def generalize_doubtful_edit(
    finding: Finding, statement: ast.stmt, repair: VerifiedRepair
) -> Finding:
    """Blame the whole expression if `repair` is weak evidence for the category of `finding`.

    That is so if it overfits the cases, or if it is not one complete edit to a condition.
    """
    is_condition = isinstance(statement, ast.If | ast.While)
    is_incomplete = not repair.is_complete and repair.fixed_count > 0
    is_doubtful = (
        is_incomplete or sum(edit.line == statement.lineno for edit in repair.edits) > 1
        if is_condition
        else is_incomplete and repair.fixed_count == repair.failing_count
    )
    code = getattr(statement, "test" if is_condition else "value", None)
    if not (code and finding.mistake in OPERAND_MISTAKES and is_doubtful):
        return finding
    general_finding = create_finding(
        "wrong-condition.edit" if is_condition else "wrong-expression.edit",
        finding.node,
        topics=finding.topics,
        code=get_result_expression(statement) or code,
    )
    return replace(general_finding, line=finding.line)
