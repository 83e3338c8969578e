"""Imports and module members."""

import ast
import sys
from difflib import get_close_matches

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.crashes import MODULE_MEMBERS, find_undefined_names
from hints.diagnosis.data_flow import get_similar_names
from hints.diagnosis.evidence import Crash, Evidence
from hints.diagnosis.program import find_nodes
from hints.diagnosis.repairs import insert_before, replace_fields
from hints.diagnosis.rules.registry import Findings, register_detector


@register_detector
def detect_missing_import(evidence: Evidence) -> Findings:
    first_statements = evidence.program.tree.body[:1]
    for name_node, _ in find_undefined_names(evidence):
        if (
            isinstance(evidence.program.parents[name_node], ast.Attribute)
            and name_node.id.lower() in sys.stdlib_module_names
        ):
            repair = insert_before(
                first_statements[0], t"import {name_node.id.lower()} as {name_node.id}"
            )
            yield create_finding("missing-import.module", name_node, repair, name=name_node)
        elif (
            name_node.id in MODULE_MEMBERS
            and name_node.id not in evidence.program.bindings
            and not get_similar_names(evidence, name_node)
        ):
            repair = insert_before(
                first_statements[0], t"from {MODULE_MEMBERS[name_node.id]} import {name_node.id}"
            )
            yield create_finding("missing-module-prefix.member", name_node, repair, name=name_node)


@register_detector
def detect_unknown_module_member(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("ImportError", "ModuleNotFoundError"):
        yield create_finding(
            "unknown-module-member.import", _find_lazy_import(evidence, crash) or crash.line
        )
    for crash in evidence.iter_crashes("AttributeError", pattern="^module "):
        for node in evidence.program.find_on_line(crash.line, ast.Attribute):
            if f"'{node.attr}'" in crash.message:
                repairs = [
                    replace_fields(node, attr=name)
                    for name in get_close_matches(node.attr, MODULE_MEMBERS, 2)
                ]
                yield create_finding(
                    "unknown-module-member.attribute",
                    node,
                    *repairs,
                    module=node.value,
                    name=node.attr,
                )
    for crash in evidence.iter_crashes("TypeError", pattern="'module' object|not module"):
        yield create_finding("unknown-module-member.module-as-value", crash.line)


def _find_lazy_import(evidence: Evidence, crash: Crash) -> ast.stmt | None:
    """Return the lazy import behind `crash`, which is raised where the name is first used."""
    used_names = {name.id for name in evidence.program.find_on_line(crash.line, ast.Name)}
    for alias in find_nodes(evidence.program.tree, ast.alias):
        match statement := evidence.program.parents[alias]:
            case ast.Import(is_lazy=1) | ast.ImportFrom(is_lazy=1):
                imported_names = (alias.name, getattr(statement, "module", ""))
                is_missing = any(f"'{name}'" in crash.message for name in imported_names)
                if is_missing and (alias.asname or alias.name.partition(".")[0]) in used_names:
                    return statement
    return None
