"""Static data-flow queries on the student's program."""

import ast
from difflib import get_close_matches

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import (
    Loop,
    always_exits,
    find_nodes,
    get_assigned_names,
    get_header,
    get_names,
)
from hints.diagnosis.type_inference import RESIZING_METHODS

MAX_SOURCE_STATEMENTS = 8
MAX_SIMILAR_NAMES = 6


def get_updated_names(root: ast.AST) -> set[str]:
    """Return the variables that `root` accumulates into, as in `total += n` or `a.append(n)`."""
    names = set()
    for node in find_nodes(root, ast.AugAssign, ast.Assign, ast.Call):
        match node:
            case ast.AugAssign(target=ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name))):
                names.add(name)
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name))]):
                names.add(name)
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name in get_names(value):
                names.add(name)
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method)) if (
                method in RESIZING_METHODS
            ):
                names.add(name)
    return names


def get_names_read_after(evidence: Evidence, loop: Loop) -> set[str]:
    """Return the variables that are live at the end of `loop`, within its block."""
    live_names: set[str] = set()
    overwritten_names: set[str] = set()
    for statement in evidence.program.get_following_statements(loop):
        overwritten_names |= get_assigned_names(statement) - get_updated_names(statement)
        live_names |= get_names(statement) - overwritten_names
    return live_names


def find_binding_loop(evidence: Evidence, node: ast.AST) -> ast.For | None:
    """Return the innermost enclosing `for` whose target `node` uses."""
    loops = (
        ancestor
        for ancestor in evidence.program.iter_ancestors(node)
        if isinstance(ancestor, ast.For)
    )
    return next((loop for loop in loops if get_names(loop.target) & get_names(node)), None)


def find_value_sources(evidence: Evidence, line: int | None) -> list[ast.AST]:
    """Return the code on `line`, then the assignments that it transitively reads, nearest first."""
    program = evidence.program
    source_nodes: list[ast.AST] = [
        get_header(statement) for statement in program.find_on_line(line, ast.stmt)
    ]
    for source_node in source_nodes:
        for name_node in find_nodes(source_node, ast.Name):
            for binding in program.get_local_bindings(name_node):
                statement = program.parents[binding]
                is_new = statement not in source_nodes and len(source_nodes) < MAX_SOURCE_STATEMENTS
                if is_new and isinstance(statement, ast.Assign | ast.AugAssign):
                    source_nodes.append(statement)
    return source_nodes


def get_similar_names(evidence: Evidence, name: ast.Name, cutoff: float = 0.75) -> list[str]:
    """Return the other names in scope with a similarity of at least `cutoff`, best first."""
    program = evidence.program
    scopes = (program.get_scope(name), program.tree)
    is_called = getattr(program.parents[name], "func", None) is name
    visible_names = {
        other_name.lower(): other_name
        for other_name, bindings in program.bindings.items()
        if other_name != name.id
        and (other_name in program.functions) == is_called
        and any(program.get_scope(binding) in scopes for binding in bindings)
    }
    matches = get_close_matches(name.id.lower(), visible_names, MAX_SIMILAR_NAMES, cutoff)
    return [visible_names[match] for match in matches]


def has_return_value(statement: ast.Return) -> bool:
    return statement.value is not None and ast.unparse(statement.value) != "None"


def can_fall_through(function: ast.FunctionDef) -> bool:
    return not always_exits(function.body, ast.Return, ast.Raise)
