"""Classification of a replacement by the shapes of the old and new nodes."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.comparison import count_token_edits
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.findings import Finding
from hints.diagnosis.program import (
    find_nodes,
    get_callee_name,
    get_header,
    get_names,
    get_string_literals,
    is_same_code,
)
from hints.diagnosis.rules.registry import Findings
from hints.diagnosis.text_diff import classify_text_difference, describe_text_difference
from hints.diagnosis.topic_inference import DIVISIONS

MISSING_STEP_RULES = {
    **dict.fromkeys(["lower", "upper", "casefold"], "missing-step.case-edit"),
    "sorted": "missing-step.order-edit",
    "len": "missing-step.count-edit",
}
"""The rule for a value that the repair passes through each function or method."""


def changes_division(old_node: ast.AST, new_node: ast.AST) -> bool:
    if not (
        isinstance(old_node, ast.BinOp | ast.AugAssign) and isinstance(new_node, type(old_node))
    ):
        return False
    is_confusable = isinstance(old_node.op, (*DIVISIONS, ast.BitAnd)) and isinstance(
        new_node.op, DIVISIONS
    )
    return (
        is_confusable
        and type(old_node.op) is not type(new_node.op)
        and count_token_edits(old_node, new_node) == 1
    )


def _get_operands(node: ast.Compare) -> list[str]:
    return list(map(ast.unparse, (node.left, *node.comparators)))


def contains_code(root: ast.AST, node: ast.AST) -> bool:
    return any(is_same_code(candidate, node) for candidate in find_nodes(root, type(node)))


def _adds_operand(old_node: ast.AST, new_node: ast.BoolOp) -> bool:
    """Return whether `new_node` is `old_node` with at least one more `and` or `or` operand."""
    operands = set(map(ast.unparse, new_node.values))
    if isinstance(old_node, ast.BoolOp) and type(old_node.op) is type(new_node.op):
        return set(map(ast.unparse, old_node.values)) < operands
    return ast.unparse(old_node) in operands


def classify_statement(evidence: Evidence, old_node: ast.stmt, new_node: ast.AST) -> Findings:
    match old_node, new_node:
        case ast.Break() | ast.Continue() | ast.Pass(), _:
            yield create_finding("wrong-exit.edit", old_node, code=old_node)
        case ast.If(), ast.While():
            yield create_finding("if-for-while.edit", old_node)
        case _ if changes_division(old_node, new_node):
            yield create_finding("wrong-division.edit", old_node, code=old_node)
        case ast.Assign(targets=[target]), ast.AugAssign():
            yield create_finding("wrong-update.overwrite-edit", old_node, name=target)
        case ast.AugAssign(target=target), ast.Assign() if not contains_code(
            new_node.value, target
        ):
            yield create_finding("wrong-update.accumulate-edit", old_node, name=target)
        case ast.Assign(targets=[target]), ast.Assign() if not is_same_code(
            target, new_node.targets[0]
        ):
            yield create_finding("wrong-variable.target-edit", old_node, name=target)
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target), _:
            yield create_finding("wrong-update.edit", old_node, name=target)
        case ast.Expr(), ast.Return():
            yield create_finding("wrong-value-returned.statement-edit", old_node, code=old_node)


def classify_condition(evidence: Evidence, old_node: ast.AST, new_node: ast.AST) -> Findings:
    match old_node, new_node:
        case ast.Compare(), ast.Compare() if _get_operands(old_node) == _get_operands(new_node):
            operator_type_sets = [
                {type(old_operator), type(new_operator)}
                for old_operator, new_operator in zip(old_node.ops, new_node.ops, strict=False)
            ]
            if any(
                operator_types in ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE})
                for operator_types in operator_type_sets
            ):
                yield create_finding("boundary.edit", old_node, code=old_node)
            if any(operator_types & {ast.In, ast.NotIn} for operator_types in operator_type_sets):
                yield create_finding("wrong-membership.edit", old_node, code=old_node)
            yield create_finding("wrong-comparison.operator-edit", old_node, code=old_node)
        case ast.Compare(), ast.Compare(left=ast.Subscript(value=container)) if is_same_code(
            old_node.left, container
        ) or (
            isinstance(old_node.left, ast.Subscript)
            and is_same_code(old_node.left.value, container)
        ):
            yield create_finding("wrong-position.part-edit", old_node, code=old_node)
        case ast.Compare(ops=[ast.In() | ast.NotIn()]), ast.Compare():
            yield create_finding("wrong-membership.edit", old_node, code=old_node)
        case _, ast.BoolOp(op=operator) if _adds_operand(old_node, new_node):
            rule_id = (
                "wrong-logic.too-narrow-edit"
                if isinstance(operator, ast.Or)
                else "wrong-logic.too-wide-edit"
            )
            yield create_finding(
                rule_id,
                old_node,
                topics=["if-else"] * (not isinstance(old_node, ast.BoolOp)),
                code=old_node,
            )
        case ast.BoolOp(), _ if count_token_edits(old_node, new_node) <= 1 or contains_code(
            old_node, new_node
        ):
            yield create_finding("wrong-logic.edit", old_node, code=old_node)
        case (ast.UnaryOp(op=ast.Not()), _) | (_, ast.UnaryOp(op=ast.Not())) if (
            count_token_edits(old_node, new_node) < 2
        ):
            yield create_finding("wrong-logic.negation-edit", old_node, code=old_node)


def classify_literal(evidence: Evidence, old_node: ast.AST, new_node: ast.AST) -> Findings:
    parent = evidence.program.parents[old_node]
    unquoted_names = set(get_string_literals(old_node)) - set(get_string_literals(new_node))
    for name in sorted(unquoted_names & (get_names(new_node) - get_names(old_node))):
        yield create_finding("quoted-name.edit", old_node, text=repr(name), name=name)
    match old_node, new_node:
        case ast.Constant(value=str(old_text)), ast.Constant(value=str(new_text)):
            call = evidence.program.find_enclosing(old_node, ast.Call)
            is_output = get_callee_name(call) == "print" or evidence.program.find_enclosing(
                old_node, ast.Return
            )
            difference = classify_text_difference(new_text, old_text)
            if isinstance(parent, ast.keyword) and parent.arg in ("sep", "end"):
                return
            if difference != "words" or (is_output and len(old_text) > 12):
                yield create_finding(
                    "wrong-literal.text-edit",
                    old_node,
                    text=old_node,
                    difference=describe_text_difference(new_text, old_text),
                )
            yield create_finding("wrong-literal.edit", old_node, code=old_node)
        case ast.List() | ast.Tuple() | ast.Set(), ast.List() | ast.Tuple() | ast.Set() if len(
            old_node.elts
        ) > 1 and len(old_node.elts) != len(new_node.elts):
            rule_id = (
                "wrong-literal.missing-item-edit"
                if len(old_node.elts) < len(new_node.elts)
                else "wrong-literal.extra-item-edit"
            )
            yield create_finding(rule_id, old_node, topics=["lists"])


def classify_by_shape(evidence: Evidence, old_node: ast.AST, new_node: ast.AST) -> Findings:
    old_callee_name, new_callee_name = get_callee_name(old_node), get_callee_name(new_node)
    match old_node, new_node:
        case ast.BinOp(), ast.BinOp() if count_token_edits(old_node, new_node) == 0:
            yield create_finding("precedence.edit", old_node, code=old_node)
        case _ if changes_division(old_node, new_node):
            yield create_finding("wrong-division.edit", old_node, code=old_node)
        case ast.Subscript(value=ast.Subscript()), ast.Subscript(value=ast.Subscript()):
            yield create_finding("wrong-position.nested-edit", old_node, code=old_node)
        case ast.Name(), ast.Call(func=ast.Attribute(attr="index")):
            yield create_finding("item-as-position.edit", old_node, code=old_node)
        case ast.Name(ctx=ast.Store()), ast.Name():
            yield create_finding("wrong-variable.target-edit", old_node, name=old_node)
        case ast.Name(), ast.Name():
            parent = evidence.program.parents[old_node]
            is_operand = isinstance(parent, ast.BinOp | ast.Compare | ast.Subscript | ast.Call)
            yield create_finding(
                "wrong-variable.edit",
                old_node,
                name=old_node,
                code=parent if is_operand else get_header(evidence.program.get_statement(old_node)),
            )
        case ast.Subscript(), ast.Subscript(slice=ast.Slice()):
            yield create_finding(
                "wrong-slice.edit"
                if isinstance(old_node.slice, ast.Slice)
                else "wrong-slice.single-item-edit",
                old_node,
                code=old_node,
            )
        case _, ast.Subscript(slice=index) if (
            not isinstance(index, ast.Slice)
            and not isinstance(old_node, ast.Subscript | ast.Constant)
            and contains_code(new_node, old_node)
        ):
            rule_suffix = "index-edit" if contains_code(index, old_node) else "item-edit"
            yield create_finding(f"wrong-position.{rule_suffix}", old_node, code=old_node)
        case ast.List(elts=[item]), _ if is_same_code(item, new_node):
            yield create_finding("nested-result.edit", old_node, code=old_node)
        case _, ast.Call(func=ast.Name(id="abs" | "max" | "min")) if any(
            is_same_code(old_node, argument) for argument in new_node.args
        ) and (new_callee_name == "abs" or len(new_node.args) > 1):
            rule_id = (
                "missing-step.too-big-edit"
                if new_callee_name == "min"
                else "missing-step.too-small-edit"
            )
            yield create_finding(rule_id, old_node, code=old_node)
        case _ if "input" in get_names(new_node) - get_names(old_node):
            yield create_finding(
                "missing-step.input-edit", old_node, topics=["input"], code=old_node
            )
        case _ if "input" in get_names(old_node) and (get_names(new_node) - get_names(old_node)) & {
            "int",
            "float",
        }:
            yield create_finding("input-not-converted.edit", old_node, code=old_node)
        case _, ast.Call() if any(
            is_same_code(old_node, operand)
            for operand in [*new_node.args, *ast.iter_child_nodes(new_node.func)]
        ):
            yield create_finding(
                MISSING_STEP_RULES.get(new_callee_name, "missing-step.edit"),
                old_node,
                code=old_node,
            )
        case ast.Call(), _ if (
            old_callee_name not in ("", "print", new_callee_name)
            and count_token_edits(old_node, new_node) <= 2
            and not contains_code(new_node, old_node)
        ):
            yield create_finding("wrong-call.function-edit", old_node, name=old_callee_name)
        case ast.Call(), ast.Call() if (
            old_callee_name == new_callee_name and old_callee_name not in ("", "print")
        ):
            yield create_finding(
                "wrong-call.missing-argument-edit"
                if len(new_node.args) > len(old_node.args)
                else "wrong-call.arguments-edit",
                old_node,
                name=old_callee_name,
            )


def classify_recursive_step(
    calls: list[ast.Call], statement: ast.stmt, old_node: ast.AST, new_node: ast.AST
) -> Finding:
    """Distinguish an edit to the arguments of `calls` from one to the use of their results."""
    for call in calls:
        if old_node in find_nodes(call, ast.AST) and (
            old_node is not call or get_callee_name(new_node) == get_callee_name(call)
        ):
            return create_finding("wrong-recursion.argument-edit", old_node, code=call)
    is_rewritten = not all(
        contains_code(new_node, call) for call in calls if call in find_nodes(old_node, ast.Call)
    )
    return create_finding(
        "wrong-recursion.rewrite-edit" if is_rewritten else "wrong-recursion.step-edit",
        old_node,
        code=getattr(statement, "value", None) or get_header(statement),
    )
