"""Inference of topics from the difference between an expression and its replacement."""

import ast
from collections.abc import Sequence

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Finding
from hints.diagnosis.program import (
    LOOPS,
    get_assigned_names,
    get_callee_name,
    get_names,
    has_node,
    is_same_code,
)
from hints.diagnosis.topic_inference import (
    CALL_TOPICS,
    DIVISIONS,
    filter_question_topics,
    find_unused_topics,
    infer_topics,
    select_topics,
)
from hints.diagnosis.type_inference import TYPE_TOPICS, infer_type

RULE_TOPICS = {"missing-step.order-edit": "sorting", "missing-step.input-edit": "input"}
"""The topic of each rule that identifies the missing operation."""
INFERRED_TOPIC_MISTAKES = (
    "wrong-call",
    "missing-step",
    "wrong-expression",
    "wrong-condition",
    "wrong-items",
)


def infer_replacement_topics(
    evidence: Evidence, finding: Finding, old_node: ast.AST, new_node: ast.AST
) -> Sequence[str]:
    """Return the topics that precede those of `finding` when `new_node` replaces `old_node`."""
    program, mistake = evidence.program, finding.mistake
    if finding.rule_id in RULE_TOPICS:
        return [RULE_TOPICS[finding.rule_id]]
    statement, loop = program.get_statement(old_node), program.find_enclosing(old_node, ast.While)
    if get_callee_name(program.find_enclosing(old_node, ast.Call)) == "open":
        return ["files"]
    if (
        program.is_recursive(old_node)
        and isinstance(statement, ast.If)
        and not program.find_enclosing(old_node, *LOOPS)
    ):
        return ["recursion"]
    if loop:
        affects_termination = evidence.exceeded_limit or get_assigned_names(statement) & get_names(
            loop.test
        )
        if statement is loop or (mistake == "wrong-update" and affects_termination):
            return ["while-loops"]
    old_type, new_type = infer_type(evidence, old_node), infer_type(evidence, new_node)
    if old_type != new_type and {old_type, new_type} <= {"list", "tuple", "dict", "set"}:
        return [TYPE_TOPICS[new_type]]
    if (
        mistake == "wrong-call"
        and get_callee_name(old_node) == get_callee_name(new_node) in CALL_TOPICS
    ):
        return [CALL_TOPICS[get_callee_name(old_node)]]
    if (
        mistake == "wrong-range"
        and isinstance(new_node, ast.Name)
        and program.find_enclosing(statement, ast.For)
    ):
        return ["nested-loops"]
    if mistake in INFERRED_TOPIC_MISTAKES:
        old_topics, new_topics = infer_topics(evidence, old_node), infer_topics(evidence, new_node)
        is_call = mistake == "wrong-call" or get_callee_name(old_node) in CALL_TOPICS
        removed_topics = old_topics - new_topics if is_call else set()
        return select_topics(
            evidence, removed_topics, new_topics - old_topics, old_topics | new_topics
        )[:1]
    if mistake == "wrong-formula":
        return _infer_formula_topics(evidence, old_node, new_node)
    if (
        mistake == "wrong-logic"
        and isinstance(old_node, ast.Compare)
        and isinstance(new_node, ast.BoolOp)
    ):
        # A second test of the same variable adds a bound to the comparison, and not a branch.
        if all(get_names(operand) & get_names(old_node) for operand in new_node.values):
            return ["membership" if has_node(old_node, ast.In, ast.NotIn) else "comparison"]
        return filter_question_topics(evidence, {"booleans", "if-else"})[:1]
    if mistake == "wrong-value-returned" and old_type == new_type == "bool":
        has_low_failure_rate = len(evidence.passes) >= 4 * len(evidence.failures)
        return (
            filter_question_topics(evidence, {"booleans", "if-else"})[:1]
            or ["edge-cases"] * has_low_failure_rate
        )
    return []


def _infer_formula_topics(
    evidence: Evidence, old_node: ast.AST, new_node: ast.AST
) -> Sequence[str]:
    parent = evidence.program.parents[old_node]
    formula = parent if isinstance(parent, ast.BinOp) else old_node
    if infer_type(evidence, formula) == "set":
        return ["sets"]
    if unused_topics := find_unused_topics(evidence, new_node):
        return unused_topics[:1]
    if isinstance(old_node, ast.Constant):
        # A constant that is added to a dividend decides how the quotient is rounded.
        division = evidence.program.parents[formula]
        is_offset = isinstance(getattr(formula, "op", None), ast.Add | ast.Sub)
        if is_offset and isinstance(getattr(division, "op", None), DIVISIONS):
            return filter_question_topics(evidence, {"division"})
        return []
    if _changes_non_division_operator(old_node, new_node):
        return []
    topics = infer_topics(evidence, formula) & {"division", "rounding"}
    return filter_question_topics(evidence, topics)[:1]


def _changes_non_division_operator(old_node: ast.AST, new_node: ast.AST) -> bool:
    """Return whether both nodes have the same operands, and neither operator is a division."""
    return (
        isinstance(old_node, ast.BinOp)
        and isinstance(new_node, ast.BinOp)
        and is_same_code(old_node.left, new_node.left)
        and is_same_code(old_node.right, new_node.right)
        and not isinstance(old_node.op, DIVISIONS)
        and not isinstance(new_node.op, DIVISIONS)
    )
