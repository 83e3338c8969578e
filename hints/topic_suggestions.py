"""Suggest built-in topics for a question by static analysis of its solution."""

import ast
import warnings
from collections.abc import Iterator

# Most specific first: common constructs such as `print` rarely identify a question's topic.
TOPICS_BY_SPECIFICITY = (
    *("recursion", "classes", "files", "exceptions", "nested-loops", "dictionaries", "sets"),
    *("sorting", "comprehensions", "while-loops", "slicing", "scope", "accumulators"),
    *("loop-control", "list-methods", "string-methods", "range", "for-loops", "tuples", "lists"),
    *("membership", "indexing", "rounding", "division", "modules", "if-else", "booleans"),
    *("builtins", "comparison", "return-values", "defining-functions", "calling-functions"),
    *("string-building", "arithmetic", "types", "input", "print", "variables"),
)

FUNCTIONS_BY_TOPIC = {
    "print": "print",
    "input": "input",
    "range": "range",
    "types": "int float str bool type isinstance",
    "rounding": "round",
    "division": "divmod",
    "string-methods": "ord chr",
    "builtins": "len min max sum abs any all zip enumerate reversed",
    "sorting": "sorted",
    "lists": "list",
    "tuples": "tuple",
    "dictionaries": "dict Counter defaultdict",
    "sets": "set frozenset",
    "files": "open",
}
METHODS_BY_TOPIC = {
    "string-methods": "lower upper title capitalize split splitlines strip lstrip rstrip find "
    "replace startswith endswith isalpha isdigit isalnum islower isupper isspace",
    "string-building": "join format center ljust rjust zfill",
    "list-methods": "append extend insert pop remove reverse",
    "sorting": "sort",
    "dictionaries": "get keys values items setdefault",
    "sets": "add discard union intersection difference",
    "rounding": "floor ceil",
}
NODE_TYPES_BY_TOPIC: dict[str, tuple[type[ast.AST], ...]] = {
    "variables": (ast.Assign, ast.AugAssign),
    "modules": (ast.Import, ast.ImportFrom),
    "division": (ast.Div, ast.FloorDiv, ast.Mod),
    "arithmetic": (ast.Sub, ast.Mult, ast.Pow),
    "string-building": (ast.JoinedStr,),
    "comparison": (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
    "booleans": (ast.BoolOp, ast.Not),
    "if-else": (ast.If, ast.IfExp, ast.Match),
    "membership": (ast.In, ast.NotIn),
    "for-loops": (ast.For,),
    "while-loops": (ast.While,),
    "loop-control": (ast.Break, ast.Continue),
    "lists": (ast.List, ast.ListComp),
    "tuples": (ast.Tuple,),
    "dictionaries": (ast.Dict, ast.DictComp),
    "sets": (ast.Set, ast.SetComp),
    "comprehensions": (ast.comprehension,),
    "defining-functions": (ast.FunctionDef,),
    "return-values": (ast.Return,),
    "scope": (ast.Global, ast.Nonlocal),
    "exceptions": (ast.Try, ast.Raise),
    "classes": (ast.ClassDef,),
}
LOOP_TYPES = (ast.For, ast.While)


def suggest_topics(solution: str, limit: int = 5) -> tuple[str, ...]:
    """Return up to `limit` topics, most specific first, or () if `solution` does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(solution)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return ()
    nodes = list(ast.walk(tree))
    defined_function_names = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    detected_topics = {
        topic for node in nodes for topic in _detect_node_topics(node, defined_function_names)
    }
    return tuple(topic for topic in TOPICS_BY_SPECIFICITY if topic in detected_topics)[:limit]


def _detect_node_topics(node: ast.AST, defined_function_names: set[str]) -> Iterator[str]:
    yield from (
        topic for topic, node_types in NODE_TYPES_BY_TOPIC.items() if isinstance(node, node_types)
    )
    match node:
        case ast.Call(func=ast.Name(id=name)) if name in defined_function_names:
            yield "calling-functions"
        case ast.Call(func=ast.Name(id=name)):
            yield from (
                topic for topic, names in FUNCTIONS_BY_TOPIC.items() if name in names.split()
            )
        case ast.Call(func=ast.Attribute(attr=name)):
            yield from (topic for topic, names in METHODS_BY_TOPIC.items() if name in names.split())
        case ast.Subscript(slice=index):
            yield "slicing" if isinstance(index, ast.Slice) else "indexing"
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            yield (
                "string-building"
                if _is_string_expression(left) or _is_string_expression(right)
                else "arithmetic"
            )
        case ast.FormattedValue(
            format_spec=ast.JoinedStr(values=[ast.Constant(value=str(format_spec))])
        ):
            if format_spec.endswith("f"):
                yield "rounding"
        case ast.FunctionDef(name=name) if any(
            _is_call_to(descendant, name) for descendant in ast.walk(node)
        ):
            yield "recursion"
        case ast.For() | ast.While():
            yield from _detect_loop_topics(node)


def _detect_loop_topics(loop: ast.For | ast.While) -> Iterator[str]:
    for node in (descendant for statement in loop.body for descendant in ast.walk(statement)):
        if isinstance(node, LOOP_TYPES):
            yield "nested-loops"
        elif isinstance(node, ast.Return):
            yield "loop-control"
        elif _is_accumulation(node):
            yield "accumulators"


def _is_accumulation(node: ast.AST) -> bool:
    """Return whether `node` matches `total += x`, `n = n + x` or `if x > best: best = x`."""
    match node:
        case ast.AugAssign():
            return True
        case ast.Assign(targets=[ast.Name(id=name)], value=expression):
            return _contains_name(expression, name)
        case ast.If(test=expression, body=[ast.Assign(targets=[ast.Name(id=name)]), *_]):
            return _contains_name(expression, name)
    return False


def _contains_name(node: ast.AST, name: str) -> bool:
    return any(
        isinstance(descendant, ast.Name) and descendant.id == name for descendant in ast.walk(node)
    )


def _is_call_to(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name


def _is_string_expression(node: ast.AST) -> bool:
    is_literal = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_literal or isinstance(node, ast.JoinedStr) or _is_call_to(node, "str")
