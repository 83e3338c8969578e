"""Conservative static type inference, and student-facing descriptions of types."""

import ast

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import get_callee_name

NUMERIC_TYPES = ("int", "float")
SCALAR_TYPES = (*NUMERIC_TYPES, "str", "bool")
TYPE_DESCRIPTIONS = {
    "int": "a whole number",
    "float": "a decimal number",
    "str": "text",
    "bool": "a true-or-false value",
    "list": "a list",
    "tuple": "a tuple",
    "dict": "a dictionary",
    "set": "a set",
    "range": "a range",
    "NoneType": "the empty value `None`",
    "function": "a function",
    "builtin_function_or_method": "a function",
    "method": "a method",
    "type": "a type",
    "module": "a module",
    "map": "a `map`",
}
TYPE_TOPICS = {
    "str": "string-methods",
    "list": "lists",
    "tuple": "tuples",
    "dict": "dictionaries",
    "set": "sets",
}
IN_PLACE_METHODS = {
    "append", "extend", "insert", "remove", "sort", "reverse", "clear", "add", "update", "discard",
}  # fmt: skip
"""Methods that mutate their receiver and return None."""
RESIZING_METHODS = IN_PLACE_METHODS - {"sort", "reverse"} | {"pop", "popitem"}
STRING_METHODS = {
    "upper", "lower", "strip", "lstrip", "rstrip", "replace", "title", "capitalize", "swapcase",
    "join", "format", "center", "ljust", "rjust", "zfill",
}  # fmt: skip

_RETURN_TYPES = {
    **dict.fromkeys([*STRING_METHODS, "str", "input", "chr", "read", "readline"], "str"),
    **dict.fromkeys(["int", "len", "ord", "count", "index", "find"], "int"),
    **dict.fromkeys(["list", "sorted", "split", "readlines"], "list"),
    **{name: name for name in ("float", "tuple", "dict", "set", "bool", "range")},
}
_NODE_TYPES: dict[type, str] = {
    ast.JoinedStr: "str",
    ast.List: "list",
    ast.ListComp: "list",
    ast.Tuple: "tuple",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.Set: "set",
    ast.SetComp: "set",
    ast.Compare: "bool",
}


def describe_type(type_name: str) -> str:
    """Return a fixed phrase for `type_name`, because a hidden case may determine the name."""
    return TYPE_DESCRIPTIONS.get(type_name, "another sort of value")


def infer_type(evidence: Evidence, node: ast.AST, max_depth: int = 2) -> str:
    """Return the name of the type of `node`, or "" if it is unknown."""
    match node:
        case ast.Constant(value=value):
            return type(value).__name__
        case ast.Call():
            return _RETURN_TYPES.get(get_callee_name(node), "")
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return infer_type(evidence, operand, max_depth)
        case ast.BinOp(op=ast.Div()):
            return "float"
        case ast.BinOp(left=left, right=right, op=op):
            type_names = [
                infer_type(evidence, left, max_depth),
                infer_type(evidence, right, max_depth),
            ]
            if "str" in type_names:
                return "str"
            if "float" in type_names:
                return "float"
            return type_names[0] or (type_names[1] if isinstance(op, ast.Add) else "")
        case ast.Subscript(value=value, slice=index):
            container_type = infer_type(evidence, value, max_depth)
            return container_type if container_type == "str" or isinstance(index, ast.Slice) else ""
        case ast.Name() if max_depth:
            return _infer_variable_type(evidence, node, max_depth - 1)
    return _NODE_TYPES.get(type(node), "")


def _infer_variable_type(evidence: Evidence, name: ast.Name, max_depth: int) -> str:
    assignments = evidence.program.get_assignments(name)[:3]
    type_names = {infer_type(evidence, statement.value, max_depth) for statement in assignments}
    if evidence.program.get_scope(name) is evidence.function:
        arguments = (
            evidence.bind_arguments(result).get(name.id, ...) for result in evidence.results[:8]
        )
        type_names |= {type(value).__name__ for value in arguments}
    type_names -= {"", "ellipsis"}
    return type_names.pop() if len(type_names) == 1 else ""
