"""Conditions whose meaning differs from their apparent meaning."""

import ast
from itertools import permutations

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import find_calls, get_callee_name, get_names, has_node, is_same_code
from hints.diagnosis.repairs import replace_fields, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import NUMERIC_TYPES, SCALAR_TYPES, infer_type


@register_detector
def detect_bare_boolean_operand(evidence: Evidence) -> Findings:
    for node in evidence.find_nodes(ast.BoolOp):
        parent = evidence.program.parents[node]
        if isinstance(parent, ast.Compare) and not has_node(node, ast.Compare):
            operands = [parent.left, *parent.comparators]
            comparisons: list[ast.expr] = []
            for value in node.values:
                left, *comparators = [value if operand is node else operand for operand in operands]
                comparisons.append(ast.Compare(left, parent.ops, comparators))
            yield create_finding(
                "bare-or.grouped",
                node,
                replace_node(parent, ast.BoolOp(node.op, comparisons)),
                code=node,
            )
        comparison = next((value for value in node.values if isinstance(value, ast.Compare)), None)
        for value in node.values if comparison else ():
            is_literal = isinstance(value, ast.Constant | ast.List | ast.Tuple)
            if comparison and (
                is_literal
                or (isinstance(value, ast.Name) and infer_type(evidence, value) in NUMERIC_TYPES)
            ):
                yield create_finding(
                    "bare-or.literal" if is_literal else "bare-or.variable",
                    node,
                    tuple(
                        edit
                        for other_operand in node.values
                        if type(other_operand) is type(value)
                        for edit in replace_node(
                            other_operand,
                            ast.Compare(comparison.left, comparison.ops[:1], [other_operand]),
                        )
                    ),
                    replace_node(value, ast.Compare(value, comparison.ops, comparison.comparators)),
                    operator="or" if isinstance(node.op, ast.Or) else "and",
                    code=value,
                )


@register_detector
def detect_constant_condition(evidence: Evidence) -> Findings:
    for node in evidence.find_nodes(ast.BoolOp):
        match node.values:
            case [
                ast.Compare(left, [first_operator], [ast.Constant(first_operand)]),
                ast.Compare(right, [second_operator], [ast.Constant(second_operand)]),
                *_,
            ] if is_same_code(left, right) and first_operand != second_operand:
                match node.op, first_operator, second_operator:
                    case ast.Or(), ast.NotEq(), ast.NotEq():
                        yield create_finding(
                            "constant-condition.always-true",
                            node,
                            replace_fields(node, op=ast.And()),
                            code=left,
                        )
                    case ast.And(), ast.Eq(), ast.Eq():
                        yield create_finding(
                            "constant-condition.never-true",
                            node,
                            replace_fields(node, op=ast.Or()),
                            code=left,
                        )
    for test in evidence.find_nodes(ast.Compare):
        if (
            is_same_code(test.left, test.comparators[0])
            and get_names(test)
            and not has_node(test, ast.Call)
        ):
            yield create_finding(
                "constant-condition.self-comparison",
                test,
                topics=["variables", "comparison"],
                code=test.left,
            )


@register_detector
def detect_unreachable_branch(evidence: Evidence) -> Findings:
    for branch in evidence.find_nodes(ast.If):
        later_branch = branch
        while len(later_branch.orelse) == 1 and isinstance(later_branch.orelse[0], ast.If):
            later_branch = later_branch.orelse[0]
            if _is_implied(later_branch.test, branch.test):
                repair = replace_node(branch.test, t"{branch.test} and not {later_branch.test}")
                yield create_finding(
                    "unreachable-branch.shadowed",
                    branch,
                    repair,
                    code=branch.test,
                    later_line=later_branch.lineno,
                )


def _is_implied(premise: ast.expr, conclusion: ast.expr) -> bool:
    match premise, conclusion:
        case ast.BoolOp(op=ast.And(), values=conjuncts), _:
            return any(is_same_code(conjunct, conclusion) for conjunct in conjuncts)
        case (
            ast.Compare(
                left, [first_operator], [ast.Constant(int(premise_bound) | float(premise_bound))]
            ),
            ast.Compare(
                right,
                [second_operator],
                [ast.Constant(int(conclusion_bound) | float(conclusion_bound))],
            ),
        ) if is_same_code(left, right) and premise_bound != conclusion_bound:
            operator_types = (
                ast.Gt | ast.GtE if premise_bound > conclusion_bound else ast.Lt | ast.LtE
            )
            return isinstance(first_operator, operator_types) and isinstance(
                second_operator, operator_types
            )
    return is_same_code(premise, conclusion)


@register_detector
def detect_identity_comparison(evidence: Evidence) -> Findings:
    for node in evidence.find_nodes(ast.Compare) if evidence.wrong_answers else ():
        needs_equality_comparison = infer_type(evidence, node.comparators[0]) in (
            "str",
            "list",
            "tuple",
            "float",
        )
        if needs_equality_comparison and isinstance(node.ops[0], ast.Is | ast.IsNot):
            operator = ast.Eq() if isinstance(node.ops[0], ast.Is) else ast.NotEq()
            yield create_finding(
                "is-for-equals.identity",
                node,
                replace_fields(node, ops=[operator, *node.ops[1:]]),
                code=node,
            )


@register_detector
def detect_incomparable_operands(evidence: Evidence) -> Findings:
    program = evidence.program
    for node in evidence.find_nodes(ast.Compare):
        if not isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.Is | ast.IsNot):
            continue
        for operand, other_operand in permutations((node.left, node.comparators[0])):
            callee_name, other_type = get_callee_name(operand), infer_type(evidence, other_operand)
            source_nodes = [
                operand,
                *(program.get_assignments(operand) if isinstance(operand, ast.Name) else []),
            ]
            is_type_name = (
                isinstance(other_operand, ast.Name)
                and other_operand.id in SCALAR_TYPES
                and other_operand.id not in program.bindings
            )
            if callee_name == "type" and (
                other_type == "str"
                or ast.unparse(other_operand) in ("type(int)", "type(str)", "type(float)")
            ):
                repairs = [
                    replace_node(other_operand, t"{name}")
                    for name in SCALAR_TYPES
                    if name in ast.unparse(other_operand)
                ]
                yield create_finding("never-equal.not-a-type", node, *repairs, code=other_operand)
            elif callee_name in ("reversed", "map", "filter", "zip"):
                repair = replace_node(operand, t"list({operand})") + replace_node(
                    other_operand, t"list({other_operand})"
                )
                yield create_finding(
                    "never-equal.iterator", node, repair, topics=["builtins"], code=operand
                )
            elif is_type_name and not any(
                find_calls(source_node, "type") for source_node in source_nodes
            ):
                yield create_finding(
                    "never-equal.type",
                    node,
                    replace_node(operand, t"type({operand})"),
                    code=other_operand,
                    value=operand,
                )
            elif (
                infer_type(evidence, operand) == "str"
                and other_type in (*NUMERIC_TYPES, "bool")
                and evidence.failures
            ):
                yield create_finding(
                    "never-equal.text",
                    node,
                    replace_node(other_operand, t"str({other_operand})"),
                    text=operand,
                    code=other_operand,
                )
