"""Names that the program binds, but that are unbound or shadowed where they are read."""

import ast
import builtins

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.crashes import find_undefined_names
from hints.diagnosis.data_flow import get_similar_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import LOOPS, find_calls, find_nodes, get_names, get_parameter_names
from hints.diagnosis.repairs import insert_before, replace_fields
from hints.diagnosis.rules.names import is_callee, replace_name
from hints.diagnosis.rules.registry import Findings, register_detector


@register_detector
def detect_unbound_name(evidence: Evidence) -> Findings:
    """Yield a finding for each name that the program reads before binding it."""
    program = evidence.program
    for name_node, crash in find_undefined_names(evidence, "UnboundLocalError", "NameError"):
        bindings, local_bindings = (
            program.bindings.get(name_node.id, []),
            program.get_local_bindings(name_node),
        )
        scope = program.get_scope(name_node)
        is_global = any(program.get_scope(binding) is program.tree for binding in bindings)
        earlier_lines = [
            line
            for binding in local_bindings
            if (line := getattr(binding, "lineno", 0)) < name_node.lineno
        ]
        initialization_repairs = [
            insert_before(scope.body[0], t"{name_node.id} = {value}")
            for value in ("0", "[]", "''", "False")
        ]
        if not bindings:
            continue
        if not local_bindings and not is_global:
            repairs = [
                replace_name(evidence, name_node, similar_name)
                for similar_name in get_similar_names(evidence, name_node, cutoff=0)
            ]
            topics = ["scope"] if _is_callee_local(evidence, name_node) else ["variables", "scope"]
            yield create_finding(
                "unknown-name.other-scope", name_node, *repairs, topics=topics, name=name_node
            )
        elif hasattr(builtins, name_node.id) and is_callee(evidence, name_node):
            yield create_finding("used-before-set.builtin", name_node, name=name_node)
        elif local_bindings and is_global and scope is not program.tree:
            yield create_finding(
                "used-before-set.global",
                name_node,
                *initialization_repairs[:2],
                insert_before(scope.body[0], t"global {name_node.id}"),
                topics=["scope"],
                name=name_node,
            )
        elif earlier_lines:
            topics = ["edge-cases"] if crash.result.has_empty_input else ["variables", "if-else"]
            yield create_finding(
                "used-before-set.skipped",
                name_node,
                *initialization_repairs,
                topics=topics,
                name=name_node,
                assignment_line=earlier_lines[-1],
            )
        else:
            topics = (
                ["variables", "accumulators"] if program.find_enclosing(name_node, *LOOPS) else []
            )
            yield create_finding(
                "used-before-set.unassigned",
                name_node,
                *initialization_repairs,
                topics=topics,
                name=name_node,
            )


def _is_callee_local(evidence: Evidence, name_node: ast.Name) -> bool:
    """Return whether `name` is local to a called function, and not a mistyped parameter."""
    scope = evidence.program.get_scope(name_node)
    binding_scopes = map(evidence.program.get_scope, evidence.program.bindings[name_node.id])
    is_called = any(
        find_calls(scope, binding_scope.name)
        for binding_scope in binding_scopes
        if isinstance(binding_scope, ast.FunctionDef)
    )
    parameter_names = get_parameter_names(scope) if isinstance(scope, ast.FunctionDef) else []
    return is_called and set(parameter_names) <= get_names(scope)


@register_detector
def detect_shadowed_name(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes(
        "TypeError", "AttributeError", pattern="not callable|no attribute"
    ):
        for name_node in program.find_on_line(crash.line, ast.Name):
            bindings = program.bindings.get(name_node.id, [])
            variable_bindings = [
                binding for binding in bindings if isinstance(binding, ast.Name | ast.arg)
            ]
            if crash.type == "TypeError":
                is_shadowed = (
                    hasattr(builtins, name_node.id) or name_node.id in program.functions
                ) and is_callee(evidence, name_node)
            else:
                is_shadowed = any(isinstance(binding, ast.alias) for binding in bindings)
            if variable_bindings and is_shadowed and name_node.id in crash.types:
                topics = ["scope", "modules"] * (crash.type == "AttributeError")
                reference_nodes = [
                    reference_node
                    for reference_node in find_nodes(program.tree, ast.Name)
                    if reference_node.id == name_node.id
                    and reference_node is not name_node
                    and not is_callee(evidence, reference_node)
                ]
                repair = tuple(
                    edit
                    for reference_node in reference_nodes
                    for edit in replace_fields(reference_node, id=f"{name_node.id}_")
                )
                yield create_finding(
                    "hidden-name.shadowed",
                    variable_bindings[0],
                    repair,
                    topics=topics,
                    name=name_node,
                    crash_line=crash.line,
                )
