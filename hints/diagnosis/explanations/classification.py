"""Classification of a repairing edit as a mistake, with its topics. The edit is never quoted."""

import ast
import re
from dataclasses import replace

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import get_updated_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations.edit_topics import infer_replacement_topics
from hints.diagnosis.explanations.replacements import classify_replacement, narrow_replacement
from hints.diagnosis.findings import Finding
from hints.diagnosis.program import (
    LOOPS,
    get_assigned_names,
    get_callee_name,
    get_names,
    get_string_literals,
    has_node,
)
from hints.diagnosis.topic_inference import (
    infer_topics,
    select_topics,
)


def classify_edit(
    evidence: Evidence, kind: str, node: ast.AST, new_node: ast.AST | None
) -> Finding:
    """Return the finding for an edit of `kind` to `node`, with the optional `new_node`."""
    if kind == "replace" and new_node:
        node, new_node = narrow_replacement(node, new_node)
        finding = next(classify_replacement(evidence, node, new_node))
        topics = infer_replacement_topics(evidence, finding, node, new_node)
        line = finding.line or evidence.program.get_statement(node).lineno
        return replace(finding, line=line, topics=tuple(dict.fromkeys([*topics, *finding.topics])))
    finding = (
        _classify_insertion(evidence, node, new_node)
        if kind == "insert"
        else _classify_move(evidence, kind, node, new_node)
    )
    if finding.mistake == "missing-case" and evidence.program.is_recursive(node):
        return replace(finding, topics=("recursion", *finding.topics))
    return finding


def _classify_insertion(evidence: Evidence, node: ast.AST, new_node: ast.AST | None) -> Finding:
    loop = evidence.program.find_enclosing(node, *LOOPS)
    match new_node:
        case ast.Break() | ast.Return() if loop:
            return create_finding("missing-break.edit", node)
        case ast.Expr() | ast.Return() if get_callee_name(new_node.value) in ("exit", "quit"):
            return create_finding("missing-break.exit-edit", node, topics=["if-else"])
        case ast.Return():
            return create_finding("missing-statement.return-edit", node, topics=["return-values"])
        case ast.If(test=test):
            is_empty_check = re.search(r"^not \w+$|== (0|''|\[]|\(\))$", ast.unparse(test))
            return create_finding(
                "missing-case.edit",
                node,
                topics=["if-else"] * (not (is_empty_check or evidence.fails_only_when_empty)),
            )
        case ast.Expr() if get_callee_name(new_node.value) == "print":
            return create_finding("missing-statement.print-edit", node, topics=["print"])
    changed_names = (
        get_assigned_names(new_node) | get_updated_names(new_node) if new_node else set()
    )
    if (
        isinstance(new_node, ast.Expr)
        and isinstance(new_node.value, ast.Call)
        and isinstance(new_node.value.func, ast.Attribute)
    ):
        changed_names |= get_names(new_node.value.func)
    is_accumulation = loop and new_node and not has_node(new_node, ast.Call)
    is_separator = isinstance(new_node, ast.AugAssign) and bool(get_string_literals(new_node.value))
    topics = (
        ("string-building",) * is_separator + ("accumulators",)
        if is_accumulation
        else select_topics(evidence, infer_topics(evidence, new_node or node))[:1]
    )
    if names := changed_names & evidence.program.bindings.keys():
        return create_finding("missing-statement.update-edit", node, topics=topics, name=min(names))
    return create_finding("missing-statement.edit", node, topics=topics)


def _classify_move(
    evidence: Evidence, kind: str, node: ast.AST, new_node: ast.AST | None
) -> Finding:
    program = evidence.program
    statement, loop = program.get_statement(node), program.find_enclosing(node, *LOOPS)
    parent, block = program.parents[statement], program.get_block(statement)
    exit_topics = ["loop-control"] * bool(
        loop and has_node(node, ast.Return, ast.Break, ast.Continue)
    )
    if exit_topics and len(evidence.get_none_returns()) == len(evidence.failures) > 0:
        # The function never exits too early: it reaches its end without a return value.
        exit_topics.insert(0, "return-values")
    match kind:
        case "outdent" if isinstance(parent, ast.If):
            return create_finding(
                "wrong-block.inside-branch-edit", node, topics=exit_topics, block_line=parent.lineno
            )
        case "outdent":
            return create_finding(
                "wrong-block.inside-loop-edit",
                node,
                topics=exit_topics,
                block_line=(loop or statement).lineno,
            )
        case "indent":
            previous_statement = block[max(block.index(statement) - 1, 0)]
            rule_id = (
                "wrong-block.after-loop-edit"
                if isinstance(previous_statement, LOOPS)
                else "wrong-block.after-branch-edit"
            )
            return create_finding(
                rule_id, node, topics=exit_topics, block_line=previous_statement.lineno
            )
        case "hoist":
            return create_finding("wrong-reset.inside-edit", node, code=node)
        case "sink":
            return create_finding("wrong-reset.outside-edit", node, code=node)
        case "else":
            return create_finding("missing-case.else-edit", node, topics=["if-else"])
        case "rejoin":
            is_elif = isinstance(parent, ast.If) and parent.orelse == [node]
            return create_finding(
                "wrong-branching.chained-edit" if is_elif else "wrong-branching.separate-edit", node
            )
        case "swap" if isinstance(node, ast.If) and (
            isinstance(new_node, ast.If) or node is block[-1]
        ):
            return create_finding("wrong-branching.order-edit", node)
        case "swap":
            topic = (
                "while-loops"
                if isinstance(loop, ast.While)
                else "accumulators"
                if loop
                else "variables"
            )
            topic = "list-methods" if "list-methods" in infer_topics(evidence, node) else topic
            return create_finding(
                "wrong-step-order.edit",
                node,
                topics=[topic],
                other_line=block[min(block.index(statement) + 1, len(block) - 1)].lineno,
            )
    if isinstance(node, ast.Expr) and get_callee_name(node.value) == "print":
        return create_finding("extra-step.print-edit", node, topics=["print"], code=node)
    topics = exit_topics or (
        ["if-else"]
        if isinstance(node, ast.If)
        else select_topics(evidence, infer_topics(evidence, node))[:1]
    )
    return create_finding("extra-step.edit", node, topics=topics, code=node)
