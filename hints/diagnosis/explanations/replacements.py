"""Classification of an edit that replaces one node with another, most specific category first."""

import ast
from itertools import zip_longest

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.comparison import count_nodes, iter_differences
from hints.diagnosis.data_flow import get_updated_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.replacement_shapes import (
    changes_division,
    classify_by_shape,
    classify_condition,
    classify_literal,
    classify_recursive_step,
    classify_statement,
    contains_code,
)
from hints.diagnosis.findings import Finding
from hints.diagnosis.program import (
    LOOPS,
    SORT_FUNCTIONS,
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_header,
    get_loaded_names,
    get_names,
    get_string_literals,
    has_node,
    is_same_code,
)
from hints.diagnosis.rules.registry import Findings
from hints.diagnosis.type_inference import NUMERIC_TYPES, infer_type


def narrow_replacement(old_node: ast.AST, new_node: ast.AST) -> tuple[ast.AST, ast.AST]:
    """Return the smallest subexpressions that contain all of `old_node`'s changes."""
    changed_nodes = {node for node, _ in iter_differences(old_node, new_node)}
    if changed_nodes and old_node not in changed_nodes:
        for old_child, new_child in zip(
            ast.iter_child_nodes(old_node), ast.iter_child_nodes(new_node), strict=False
        ):
            if changed_nodes <= set(find_nodes(old_child, ast.AST)):
                narrowed_pair = narrow_replacement(old_child, new_child)
                return (
                    narrowed_pair
                    if isinstance(narrowed_pair[0], ast.expr)
                    else (old_node, new_node)
                )
    return old_node, new_node


def classify_replacement(evidence: Evidence, old_node: ast.AST, new_node: ast.AST) -> Findings:
    if isinstance(old_node, ast.stmt):
        yield from classify_statement(evidence, old_node, new_node)
    yield from _classify_by_context(evidence, old_node, new_node)
    yield from classify_condition(evidence, old_node, new_node)
    yield from classify_literal(evidence, old_node, new_node)
    yield from classify_by_shape(evidence, old_node, new_node)
    yield from _classify_by_role(evidence, old_node, new_node)
    is_number = (
        isinstance(old_node, ast.Constant) and infer_type(evidence, old_node) in NUMERIC_TYPES
    )
    yield create_finding(
        "wrong-expression.number-edit" if is_number else "wrong-expression.edit",
        old_node,
        code=old_node,
    )


def _classify_by_context(evidence: Evidence, old_node: ast.AST, new_node: ast.AST) -> Findings:
    program = evidence.program
    is_renaming = isinstance(old_node, ast.Name) and isinstance(new_node, ast.Name)
    for node in (
        [old_node, *program.iter_ancestors(old_node)]
        if not changes_division(old_node, new_node)
        else ()
    ):
        if isinstance(node, ast.stmt):
            break
        parent = program.parents[node]
        if isinstance(node, ast.Call) and get_callee_name(node) == "range":
            yield create_finding(
                f"wrong-range.{_get_changed_bound_prefix(node, old_node, new_node)}edit",
                old_node,
                code=node,
            )
        if is_renaming:
            continue
        if isinstance(new_node, ast.Slice) and not isinstance(old_node, ast.Slice):
            yield create_finding("wrong-slice.single-item-edit", old_node, code=parent)
        changes_sort_keywords = {
            get_callee_name(old_node),
            get_callee_name(new_node),
        } <= SORT_FUNCTIONS and _get_keywords(old_node) != _get_keywords(new_node)
        if changes_sort_keywords or (
            isinstance(node, ast.keyword) and get_callee_name(parent) in SORT_FUNCTIONS
        ):
            yield create_finding(
                "wrong-sort-order.edit",
                old_node,
                code=old_node if changes_sort_keywords else parent,
            )
        if isinstance(node, ast.Slice):
            yield create_finding("wrong-slice.edit", old_node, code=parent)
        if isinstance(parent, ast.Subscript) and parent.slice is node:
            is_key = infer_type(evidence, parent.value) == "dict"
            yield create_finding(
                "wrong-position.key-edit" if is_key else "wrong-position.edit",
                old_node,
                topics=["dictionaries"] * is_key,
                code=parent,
            )
    statement = program.get_statement(old_node)
    function_name = getattr(program.get_scope(old_node), "name", "")
    if (
        function_name
        and find_calls(new_node, function_name)
        and not find_calls(get_header(statement), function_name)
    ):
        yield create_finding("wrong-recursion.missing-call-edit", old_node, name=function_name)
    if program.is_recursive(old_node):
        if calls := find_calls(get_header(statement), function_name):
            yield classify_recursive_step(calls, statement, old_node, new_node)
        elif isinstance(statement, ast.Return) and not program.find_enclosing(old_node, *LOOPS):
            yield create_finding("wrong-recursion.base-edit", old_node, code=statement)


def _get_keywords(call: ast.AST) -> list[str]:
    return list(map(ast.unparse, find_nodes(call, ast.keyword)))


def _get_changed_bound_prefix(call: ast.Call, old_node: ast.AST, new_node: ast.AST) -> str:
    """Return "start-" or "stop-" if only that bound of `call` changes, or else ""."""

    def get_bounds(arguments: list[ast.expr]) -> list[str]:
        return ["0"] * (len(arguments) == 1) + list(map(ast.unparse, arguments))

    if old_node is not call:
        change_flags = [False] * (len(call.args) == 1) + [
            old_node in find_nodes(argument, ast.AST) for argument in call.args
        ]
    elif isinstance(new_node, ast.Call) and get_callee_name(new_node) == "range":
        change_flags = [
            old_bound != new_bound
            for old_bound, new_bound in zip_longest(
                get_bounds(call.args), get_bounds(new_node.args)
            )
        ]
    else:
        return ""
    if change_flags.count(True) != 1:
        return ""
    return {0: "start-", 1: "stop-"}.get(change_flags.index(True), "")


def _classify_by_role(evidence: Evidence, old_node: ast.AST, new_node: ast.AST) -> Findings:
    program = evidence.program
    statement, parent = program.get_statement(old_node), program.parents[old_node]
    is_in_loop = program.find_enclosing(statement, *LOOPS)
    if isinstance(statement, ast.Assign) and not is_in_loop and not has_node(statement, ast.Call):
        loops = [
            later_statement
            for later_statement in program.get_following_statements(statement)
            if isinstance(later_statement, LOOPS)
        ]
        changed_names = {
            name for loop in loops for name in get_assigned_names(loop) | get_updated_names(loop)
        }
        if names := get_names(statement.targets[0]) & changed_names:
            is_default = not any(
                names & (get_updated_names(loop) | get_loaded_names(loop)) for loop in loops
            )
            rule_id = "wrong-when-none-match.default-edit" if is_default else "wrong-start.edit"
            yield create_finding(rule_id, old_node, name=min(names), code=statement.value)
    is_printed = "print" in (
        get_callee_name(old_node),
        get_callee_name(parent),
        get_callee_name(program.parents.get(parent)) if isinstance(parent, ast.keyword) else "",
    )
    if is_printed and (
        get_callee_name(old_node) == "print"
        or get_string_literals(old_node) != get_string_literals(new_node)
    ):
        yield create_finding("wrong-print.edit", old_node)
    if isinstance(parent, ast.Compare):
        is_membership = isinstance(parent.ops[0], ast.In | ast.NotIn)
        yield create_finding(
            "wrong-membership.edit" if is_membership else "wrong-comparison.operand-edit",
            old_node,
            code=parent,
            operand=old_node,
        )
    if isinstance(parent, ast.For) and parent.iter is old_node:
        yield create_finding("wrong-items.edit", old_node, code=old_node)
    if isinstance(parent, ast.Return) and count_nodes(old_node) == 1 and count_nodes(new_node) <= 3:
        yield create_finding("wrong-value-returned.edit", old_node, code=old_node)
    if getattr(parent, "test", None) is old_node or isinstance(old_node, ast.Compare | ast.BoolOp):
        yield create_finding("wrong-condition.edit", old_node, code=old_node)
    if (
        isinstance(old_node, ast.Constant)
        and is_in_loop
        and isinstance(parent, ast.Assign | ast.AugAssign)
    ):
        yield create_finding(
            "wrong-update.edit",
            old_node,
            name=parent.target if isinstance(parent, ast.AugAssign) else parent.targets[0],
        )
    formula = parent if isinstance(parent, ast.BinOp) else old_node
    type_name = infer_type(evidence, formula)
    if isinstance(formula, ast.BinOp | ast.JoinedStr) or isinstance(new_node, ast.BinOp):
        if type_name == "str" and not (
            isinstance(old_node, ast.Constant) and isinstance(old_node.value, int)
        ):
            yield create_finding("wrong-joining.edit", old_node)
        if type_name not in ("list", "tuple"):
            yield _classify_formula(evidence, formula, old_node, new_node)


def _classify_formula(
    evidence: Evidence, formula: ast.AST, old_node: ast.AST, new_node: ast.AST
) -> Finding:
    match old_node, new_node:
        case ast.Constant(), ast.Name() if formula is not old_node:
            return create_finding(
                "wrong-formula.fixed-number-edit",
                old_node,
                topics=["variables"],
                code=formula,
                number=old_node,
            )
        case ast.Constant(), _ if formula is not old_node:
            return create_finding(
                "wrong-formula.number-edit", old_node, code=formula, number=old_node
            )
        case ast.BinOp(), ast.BinOp() if is_same_code(
            old_node.left, new_node.left
        ) and is_same_code(old_node.right, new_node.right):
            return create_finding(
                "wrong-formula.operator-edit", old_node, left=old_node.left, right=old_node.right
            )
        case _, ast.BinOp(left, ast.Add() | ast.Sub() as operator, ast.Constant(1)) if is_same_code(
            left, old_node
        ):
            rule_id = (
                "wrong-formula.too-small-edit"
                if isinstance(operator, ast.Add)
                else "wrong-formula.too-big-edit"
            )
            return create_finding(
                rule_id,
                old_node,
                code=formula if isinstance(getattr(formula, "op", None), ast.Add) else old_node,
            )
        case _, ast.BinOp(left, ast.Mod()) if is_same_code(left, old_node):
            return create_finding(
                "wrong-formula.wrap-around-edit", old_node, topics=["division"], code=old_node
            )
        case _, ast.BinOp() if contains_code(new_node, old_node):
            return create_finding("wrong-formula.missing-term-edit", old_node, code=formula)
        case ast.BinOp(), _ if contains_code(old_node, new_node):
            return create_finding("wrong-formula.extra-term-edit", old_node, code=old_node)
    rule_id = "missing-step.edit" if isinstance(formula, ast.Name) else "wrong-formula.edit"
    return create_finding(rule_id, old_node, topics=["arithmetic"], code=formula)
