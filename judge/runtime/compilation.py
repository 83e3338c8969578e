"""Compile a program, rejecting syntax errors and forbidden names."""

import _ast
from types import CodeType

FILENAME = "main.py"


class ProgramRejectedError(Exception):
    def __init__(
        self, kind: str, error_type: str, message: str, line: int, column: int | None
    ) -> None:
        self.kind = kind
        frames = [(line, "<module>")]
        self.error = {"type": error_type, "message": message, "frames": frames, "column": column}


def compile_program(source: str, forbidden_names: tuple[str, ...]) -> CodeType:
    try:
        code = compile(source, FILENAME, "exec", dont_inherit=True)
        # Python applies NFKC to identifiers, so the substring test is valid only for ASCII.
        if any(name in source or not source.isascii() for name in forbidden_names):
            _reject_forbidden_names(
                compile(source, FILENAME, "exec", _ast.PyCF_ONLY_AST), forbidden_names
            )
    except SyntaxError as error:
        name, line_number = type(error).__name__, error.lineno or 1
        raise ProgramRejectedError(
            "syntax-error", name, error.msg, line_number, error.offset
        ) from None
    except MemoryError, RecursionError:
        message = "The program is too large or too deeply nested"
        raise ProgramRejectedError("syntax-error", "SyntaxError", message, 1, None) from None
    except ValueError as error:
        raise ProgramRejectedError("syntax-error", "SyntaxError", str(error), 1, None) from None
    return code


def _reject_forbidden_names(tree: _ast.AST, forbidden_names: tuple[str, ...]) -> None:
    violations = []
    nodes = [tree]
    for node in nodes:
        for field_name in node._fields:
            value = getattr(node, field_name, None)
            children = value if isinstance(value, list) else [value]
            nodes += [child for child in children if isinstance(child, _ast.AST)]
        match node:
            case (
                _ast.Name(id=identifier)
                | _ast.Attribute(attr=identifier)
                | _ast.alias(name=identifier)
                | _ast.ImportFrom(module=str(identifier))
            ):
                names = set(identifier.split(".")).intersection(forbidden_names)
                violations += [(node.lineno, node.col_offset + 1, name) for name in names]
    if violations:
        line, column, name = min(violations)
        message = f"This question does not allow {name}"
        raise ProgramRejectedError("forbidden", "", message, line, column)
