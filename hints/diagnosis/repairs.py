"""Constructors for the repairs that rules attach to findings. Repairs concatenate with `+`."""

import ast
import copy
from string.templatelib import Template

from hints.diagnosis.findings import Repair, SourceEdit
from hints.diagnosis.program import parse_program

Code = ast.AST | Template
"""A node, or a t-string of source whose interpolations are nodes or source text."""


def replace_node(node: ast.AST, code: Code) -> Repair:
    replacement = _build_node(code)
    if isinstance(node, ast.expr) and isinstance(replacement, ast.Expr):
        replacement = replacement.value
    return (SourceEdit("replace", node, replacement),) if replacement else ()


def replace_fields(node: ast.AST, **fields: object) -> Repair:
    """Replace `node` with a shallow copy that has `fields` changed."""
    replacement = copy.copy(node)
    vars(replacement).update(fields)
    return replace_node(node, replacement)


def delete_statements(*statements: ast.AST) -> Repair:
    return tuple(SourceEdit("delete", statement) for statement in statements)


def insert_before(anchor: ast.AST, code: Code) -> Repair:
    statement = _build_node(code)
    return (SourceEdit("insert_before", anchor, statement),) if statement else ()


def insert_after(anchor: ast.AST, code: Code) -> Repair:
    statement = _build_node(code)
    return (SourceEdit("insert_after", anchor, statement),) if statement else ()


def move_before(statement: ast.AST, anchor: ast.AST) -> Repair:
    return delete_statements(statement) + insert_before(anchor, statement)


def move_after(statement: ast.AST, anchor: ast.AST) -> Repair:
    return delete_statements(statement) + insert_after(anchor, statement)


def _build_node(code: Code) -> ast.AST | None:
    """Return the node for `code`, or None if a t-string is not one valid statement."""
    if isinstance(code, ast.AST):
        return code
    parts = (part if isinstance(part, str) else _unparse_operand(part.value) for part in code)
    program = parse_program("".join(parts))
    return program.tree.body[0] if program and len(program.tree.body) == 1 else None


def _unparse_operand(value: object) -> str:
    return f"({ast.unparse(value)})" if isinstance(value, ast.expr) else str(value)
