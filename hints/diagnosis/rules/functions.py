"""Misused parameters and local variables, and module code that interferes with a function."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import find_binding_loop
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_loaded_names,
    get_names,
    get_parameter_names,
    has_node,
)
from hints.diagnosis.repairs import (
    delete_statements,
    insert_after,
    insert_before,
    replace_fields,
    replace_node,
)
from hints.diagnosis.rules.registry import Findings, register_detector


@register_detector
def detect_overwritten_parameter(evidence: Evidence) -> Findings:
    if not (function := evidence.function):
        return
    unread_names = set(get_parameter_names(function))
    for statement in function.body:
        unread_names -= get_loaded_names(statement)
        if isinstance(statement, ast.Assign):
            for name in sorted(get_assigned_names(statement) & unread_names):
                parameter_assignments = [
                    body_statement
                    for body_statement in function.body
                    if isinstance(body_statement, ast.Assign)
                    and get_assigned_names(body_statement) & set(get_parameter_names(function))
                ]
                yield create_finding(
                    "parameter-overwritten.assignment",
                    statement,
                    delete_statements(statement),
                    delete_statements(*parameter_assignments),
                    topics=["variables"],
                    name=name,
                )
        unread_names -= get_assigned_names(statement)
    for loop in evidence.program.find_in_scope(function, ast.For):
        shadowed_names = get_names(loop.target) & set(get_parameter_names(function))
        for name_node in find_nodes(function, ast.Name):
            is_after_loop = name_node.lineno > (loop.end_lineno or 0) and not find_binding_loop(
                evidence, name_node
            )
            if (
                name_node.id in shadowed_names
                and is_after_loop
                and isinstance(name_node.ctx, ast.Load)
            ):
                repair = insert_before(loop, t"_saved = {name_node}") + insert_after(
                    loop, t"{name_node} = _saved"
                )
                yield create_finding(
                    "parameter-overwritten.loop",
                    loop,
                    repair,
                    topics=["variables"],
                    name=name_node,
                    use_line=name_node.lineno,
                )


@register_detector
def detect_input_in_function(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes("EOFError"):
        for call in (
            program.find_on_line(crash.line, ast.Call)[:1] if crash.result.case.is_call else ()
        ):
            scope = program.get_scope(call)
            statements = dict.fromkeys(
                program.get_statement(node)
                for node in program.find_in_scope(scope, ast.Call)
                if get_callee_name(node) == "input"
            )
            yield create_finding(
                "input-in-function.no-input", crash.line, delete_statements(*statements)
            )


@register_detector
def detect_unused_parameter(evidence: Evidence) -> Findings:
    function, reference_function = evidence.function, evidence.reference_function
    if not (function and reference_function and evidence.wrong_answers):
        return
    for parameter_name, reference_name in zip(
        get_parameter_names(function), get_parameter_names(reference_function), strict=False
    ):
        if parameter_name in get_names(function) or reference_name not in get_names(
            reference_function
        ):
            continue
        global_name_nodes = [
            node
            for node in find_nodes(function, ast.Name)
            if not evidence.program.get_local_bindings(node)
            and node.id in get_assigned_names(evidence.program.tree)
        ]
        for node in global_name_nodes[:1]:
            repair = tuple(
                edit
                for name_node in global_name_nodes
                if name_node.id == node.id
                for edit in replace_fields(name_node, id=parameter_name)
            )
            yield create_finding(
                "parameter-unused.global",
                node,
                repair,
                topics=["scope", "defining-functions"],
                name=parameter_name,
                other=node,
            )
        if not global_name_nodes:
            yield create_finding(
                "parameter-unused.ignored",
                evidence.find_sole_result_node() or next(find_nodes(function, ast.If), function),
                name=parameter_name,
            )


@register_detector
def detect_local_shadowing_global(evidence: Evidence) -> Findings:
    program = evidence.program
    for statement in evidence.find_nodes(ast.Assign) if evidence.wrong_answers else ():
        scope, target = program.get_scope(statement), statement.targets[0]
        if (
            scope is program.tree
            or not isinstance(target, ast.Name)
            or has_node(scope, ast.Global)
            or target.id in get_loaded_names(scope)
        ):
            continue
        if any(
            program.get_scope(binding) is program.tree for binding in program.bindings[target.id]
        ):
            repair = insert_before(scope.body[0], t"global {target.id}")
            yield create_finding("local-not-global.global", statement, repair, name=target)
        elif any(
            node.attr == target.id for node in find_nodes(program.tree, ast.Attribute)
        ) and has_node(program.tree, ast.ClassDef):
            repair = replace_node(target, t"self.{target.id}")
            yield create_finding(
                "local-not-global.attribute", statement, repair, topics=["classes"], name=target
            )


@register_detector
def detect_interfering_module_code(evidence: Evidence) -> Findings:
    """Yield findings for module-level statements that prevent calling the tested function."""
    program, function = evidence.program, evidence.function
    if not function or evidence.passes or not evidence.failures:
        return
    for statement in program.find_in_scope(program.tree, ast.Expr, ast.Assign):
        has_exited = not evidence.get_wrong_returns() and not any(
            crash.type != "SystemExit" and crash.line for crash in evidence.iter_crashes()
        )
        if has_exited and find_calls(statement, "exit", "quit"):
            yield create_finding(
                "exit-before-call.exit",
                statement,
                delete_statements(statement),
                code=statement,
                name=function.name,
            )
        if function.name in get_assigned_names(statement) and statement.lineno > function.lineno:
            repair = insert_before(statement, t"_saved = {function.name}") + insert_after(
                program.tree.body[-1], t"{function.name} = _saved"
            )
            yield create_finding(
                "function-name-rebound.assignment", statement, repair, name=function.name
            )
