"""Mutation and aliasing of collections, and discarded results."""

import ast
from collections.abc import Iterator

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.data_flow import get_updated_names
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    always_exits,
    find_calls,
    find_nodes,
    get_assigned_names,
    get_callee_name,
    get_names,
    has_node,
)
from hints.diagnosis.repairs import insert_before, move_after, replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import (
    NUMERIC_TYPES,
    RESIZING_METHODS,
    STRING_METHODS,
    infer_type,
)

GROWING_METHODS = ("append", "insert", "extend")
PURE_CALL_TOPICS = {
    **dict.fromkeys([*STRING_METHODS, "split"], "string-methods"),
    **dict.fromkeys(["int", "float", "str", "list"], "types"),
    **dict.fromkeys(["reversed", "abs"], "builtins"),
    "sorted": "sorting",
    "round": "rounding",
}


def _find_resizes(loop: ast.For, names: set[str]) -> Iterator[tuple[ast.AST, str]]:
    """Yield each node in `loop` that changes the length of a collection in `names`."""
    for node in find_nodes(loop, ast.Call, ast.Assign, ast.Delete):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method_name)):
                is_resize = method_name in RESIZING_METHODS
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if has_node(value, ast.Slice):
                is_resize = get_callee_name(loop.iter) == "range" and name in get_names(value)
            case ast.Delete(targets=[ast.Subscript(value=ast.Name(id=name))]):
                is_resize = True
            case _:
                continue
        if is_resize and name in names:
            yield node, name


def _get_aliases(evidence: Evidence, name: str) -> set[str]:
    alias_sets = [
        get_names(statement)
        for statement in evidence.find_nodes(ast.Assign)
        if isinstance(statement.value, ast.Name)
    ]
    return {name}.union(*(alias_set for alias_set in alias_sets if name in alias_set))


def _get_len_argument_names(evidence: Evidence, range_call: ast.expr) -> set[str]:
    """Return the names of the collections whose `len` bounds `range_call`."""
    roots: list[ast.AST] = [range_call]
    for name in find_nodes(range_call, ast.Name):
        roots += evidence.program.get_assignments(name)
    return {name for root in roots for call in find_calls(root, "len") for name in get_names(call)}


@register_detector
def detect_mutation_during_iteration(evidence: Evidence) -> Findings:
    program = evidence.program
    has_limit_or_runtime_error = evidence.exceeded_limit or any(
        evidence.iter_crashes("RuntimeError")
    )
    has_index_error = any(
        not crash.result.has_empty_input for crash in evidence.iter_crashes("IndexError")
    )
    for loop in evidence.find_nodes(ast.For):
        match loop.iter:
            case (
                ast.Name(id=iterable_name)
                | ast.Call(func=ast.Name(id="enumerate"), args=[ast.Name(id=iterable_name)])
                | ast.Call(
                    func=ast.Attribute(value=ast.Name(id=iterable_name), attr="keys" | "items")
                )
            ):
                rule_id = "changed-while-looping.items"
                resizes = list(_find_resizes(loop, _get_aliases(evidence, iterable_name)))
                repair = replace_node(loop.iter, t"list({loop.iter})")
            case ast.Call(func=ast.Name(id="range")) if not has_node(loop.iter, ast.USub):
                rule_id = (
                    "changed-while-looping.overrun"
                    if has_index_error
                    else "changed-while-looping.indexes"
                )
                resizes = list(_find_resizes(loop, _get_len_argument_names(evidence, loop.iter)))
                repair = replace_node(loop.iter, t"reversed({loop.iter})")
                is_indexed = any(
                    get_names(node.slice) & get_names(loop.target)
                    for node in find_nodes(loop, ast.Subscript)
                )
                # Removing and inserting an item preserves the length.
                preserves_length = (
                    len({get_callee_name(node) in GROWING_METHODS for node, _ in resizes}) == 2
                )
                if not has_index_error and (preserves_length or not is_indexed):
                    continue
            case _:
                continue
        for node, name in resizes:
            statement = program.get_statement(node)
            exits_loop = always_exits(
                program.get_following_statements(statement), ast.Break, ast.Return
            )
            if not exits_loop and (
                has_limit_or_runtime_error or get_callee_name(node) not in GROWING_METHODS
            ):
                is_overindented = (
                    bool(program.find_enclosing(loop, ast.While)) and statement in loop.body[1:]
                )
                repairs = [repair, move_after(statement, loop)] if is_overindented else [repair]
                yield create_finding(
                    rule_id,
                    node,
                    *repairs,
                    topics=["indentation"] * is_overindented,
                    name=name,
                    loop_line=loop.lineno,
                )


@register_detector
def detect_discarded_result(evidence: Evidence) -> Findings:
    for statement in evidence.find_nodes(ast.Expr):
        value, callee_name = statement.value, get_callee_name(statement.value)
        variable_names = [
            node.id for node in find_nodes(value, ast.Name) if node.id in evidence.program.bindings
        ]
        repairs = [
            replace_node(statement, t"{variable_name} = {value}")
            for variable_name in variable_names[:2]
        ]
        if callee_name in evidence.program.functions:
            continue
        if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
            repair = replace_node(statement, t"{value.left} = {value.comparators[0]}")
            yield create_finding(
                "result-thrown-away.comparison",
                statement,
                repair,
                topics=["comparison"],
                code=value,
            )
        elif topic := PURE_CALL_TOPICS.get(callee_name):
            yield create_finding(
                "result-thrown-away.call", statement, *repairs, topics=[topic], name=callee_name
            )
        elif isinstance(value, ast.BinOp | ast.Subscript) and not find_calls(value, "print"):
            yield create_finding("result-thrown-away.expression", statement, *repairs, code=value)


@register_detector
def detect_aliasing(evidence: Evidence) -> Findings:
    for node in (
        evidence.find_nodes(ast.Assign, ast.BinOp, ast.FunctionDef)
        if evidence.wrong_answers
        else ()
    ):
        match node:
            case ast.Assign(targets=[ast.Name(id=alias)], value=ast.Name(id=name) as value):
                following_statements = evidence.program.get_following_statements(node)
                mutated_names = {
                    mutated_name
                    for later_statement in following_statements
                    for mutated_name in get_updated_names(later_statement)
                    - get_assigned_names(later_statement)
                }
                used_names = {
                    used_name
                    for later_statement in following_statements
                    for used_name in get_names(later_statement)
                }
                is_mutable = infer_type(evidence, value) in ("list", "dict", "set")
                if is_mutable and mutated_names & {alias, name} and {alias, name} <= used_names:
                    yield create_finding(
                        "alias-not-copy.assignment",
                        node,
                        replace_node(value, t"{value}.copy()"),
                        alias=alias,
                        name=name,
                    )
            case ast.BinOp(op=ast.Mult(), left=ast.List(elts=[row])) if (
                infer_type(evidence, row) == "list"
            ):
                repair = replace_node(node, t"[{row} for _ in range({node.right})]")
                yield create_finding("alias-not-copy.rows", node, repair, code=node)
            case ast.FunctionDef(
                args=ast.arguments(args=[*_, parameter], defaults=[*_, ast.List() | ast.Dict()])
            ):
                repair = insert_before(node.body[0], t"{parameter.arg} = {parameter.arg}.copy()")
                yield create_finding("alias-not-copy.default", node, repair, name=parameter.arg)


@register_detector
def detect_scalar_used_as_list(evidence: Evidence) -> Findings:
    appended_list_names = {
        name
        for node in evidence.find_nodes(ast.Attribute)
        if node.attr in GROWING_METHODS
        for name in get_names(node)
    }
    for crash in evidence.iter_crashes("TypeError", "AttributeError"):
        for name in evidence.program.find_on_line(crash.line, ast.Name):
            if name.id in appended_list_names and crash.types.get(name.id) in NUMERIC_TYPES:
                for assignment in evidence.program.get_assignments(name):
                    if isinstance(value := assignment.value, ast.Subscript | ast.Constant):
                        repairs = replace_node(value, t"[]"), replace_node(value, t"[{value}]")
                        yield create_finding(
                            "never-a-list.number",
                            assignment,
                            *repairs,
                            name=name,
                            crash_line=crash.line,
                        )
