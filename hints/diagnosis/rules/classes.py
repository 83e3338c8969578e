"""Classes, attributes and methods."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.crashes import find_undefined_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import find_nodes
from hints.diagnosis.repairs import replace_node
from hints.diagnosis.rules.registry import Findings, register_detector


@register_detector
def detect_missing_self(evidence: Evidence) -> Findings:
    for name_node, _ in find_undefined_names(evidence, "NameError", "UnboundLocalError"):
        for class_node in evidence.program.iter_ancestors(name_node):
            if isinstance(class_node, ast.ClassDef):
                member_names = {node.attr for node in find_nodes(class_node, ast.Attribute)}
                member_names |= {method.name for method in find_nodes(class_node, ast.FunctionDef)}
                if name_node.id in {"self", *member_names}:
                    yield create_finding(
                        "missing-self.member",
                        name_node,
                        replace_node(name_node, t"self.{name_node.id}"),
                        name=name_node,
                    )


@register_detector
def detect_unstored_attribute(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes("AttributeError"):
        for class_node in find_nodes(program.tree, ast.ClassDef):
            if not crash.message.startswith(f"'{class_node.name}'"):
                continue
            for name_node in find_nodes(class_node, ast.Name):
                is_local = program.find_enclosing(name_node, ast.FunctionDef) and isinstance(
                    name_node.ctx, ast.Store
                )
                if is_local and crash.message.endswith(f"'{name_node.id}'"):
                    yield create_finding(
                        "attribute-not-stored.local",
                        name_node,
                        replace_node(name_node, t"self.{name_node.id}"),
                        name=name_node,
                    )
                    return
            yield create_finding(
                "attribute-not-stored.missing", crash.line or class_node, name=class_node.name
            )


@register_detector
def detect_shadowed_method(evidence: Evidence) -> Findings:
    if any(evidence.iter_crashes(pattern="not callable")):
        for node in evidence.find_nodes(ast.Attribute):
            if isinstance(node.ctx, ast.Store) and node.attr in evidence.program.functions:
                yield create_finding("attribute-hides-method.same-name", node, name=node.attr)
