"""Operators and punctuation that are valid syntax with an unintended meaning."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import get_header, has_node
from hints.diagnosis.repairs import replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import infer_type


@register_detector
def detect_caret_for_power(evidence: Evidence) -> Findings:
    if not (evidence.solution and has_node(evidence.solution.tree, ast.BitXor)):
        xor_nodes = [
            node for node in evidence.find_nodes(ast.BinOp) if isinstance(node.op, ast.BitXor)
        ]
        if xor_nodes and infer_type(evidence, xor_nodes[0].left) not in ("set", "bool"):
            # `**` binds more tightly than `^`, so each whole header is parsed again.
            headers = dict.fromkeys(
                get_header(evidence.program.get_statement(node)) for node in xor_nodes
            )
            repair = tuple(
                edit
                for header in headers
                for edit in replace_node(header, t"{ast.unparse(header).replace('^', '**')}")
            )
            yield create_finding("caret-for-power.xor", xor_nodes[0], repair)


@register_detector
def detect_reversed_augmented_assignment(evidence: Evidence) -> Findings:
    for node in evidence.find_nodes(ast.Assign):
        if isinstance(node.value, ast.UnaryOp) and isinstance(node.value.op, ast.UAdd):
            repair = replace_node(node, t"{node.targets[0]} += {node.value.operand}")
            yield create_finding(
                "flipped-update.plus", node, repair, name=node.targets[0], code=node.value.operand
            )


@register_detector
def detect_accidental_tuple(evidence: Evidence) -> Findings:
    for node in evidence.find_nodes(ast.Tuple):
        parent = evidence.program.parents[node]
        if getattr(parent, "test", None) is node and len(node.elts) > 1:
            repairs = [
                replace_node(node, ast.BoolOp(operator, node.elts))
                for operator in (ast.And(), ast.Or())
            ]
            yield create_finding("comma-in-condition.tuple", node, *repairs)
        is_unparenthesized = len(node.elts) == 1 and node.col_offset == node.elts[0].col_offset
        if (
            is_unparenthesized
            and isinstance(parent, ast.Assign | ast.Return)
            and parent.value is node
        ):
            yield create_finding("trailing-comma.tuple", node, replace_node(node, node.elts[0]))


@register_detector
def detect_accidental_comparison_chain(evidence: Evidence) -> Findings:
    for node in evidence.find_nodes(ast.Compare):
        if len(node.ops) == 2 and ast.unparse(node.comparators[1]) in ("True", "False"):
            middle_operand, last_operand = node.comparators
            first_comparison = ast.Compare(node.left, node.ops[:1], [middle_operand])
            repair = replace_node(node, ast.Compare(first_comparison, node.ops[1:], [last_operand]))
            topics = ["membership"] * has_node(node, ast.In, ast.NotIn)
            yield create_finding(
                "chained-by-accident.boolean",
                node,
                repair,
                topics=topics,
                middle=middle_operand,
                last=last_operand,
            )
