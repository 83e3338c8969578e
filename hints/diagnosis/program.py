"""A program's syntax tree, parsed within limits and indexed for the rules."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

MAX_CHARACTERS = 20_000
MAX_BRACKET_DEPTH = 16
MAX_TREE_DEPTH = 40
MAX_NODES = 2_500

Loop = ast.For | ast.While
SORT_FUNCTIONS = frozenset({"sort", "sorted"})
LOOPS: tuple[type[Loop], ...] = (ast.For, ast.While)


def parse_source(source: str) -> ast.Module | None:
    """Return the tree, or None if `source` exceeds a size or depth limit. May raise SyntaxError."""
    if len(source) > MAX_CHARACTERS or "\0" in source:
        return None
    # Checked first, because the parser is slow to explain errors inside many brackets.
    depth_changes = (1 if bracket in "([{" else -1 for bracket in re.findall(r"[][(){}]", source))
    if (
        max(accumulate(depth_changes, lambda depth, change: max(depth + change, 0)), default=0)
        > MAX_BRACKET_DEPTH
    ):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except RecursionError, MemoryError, ValueError:
        return None
    level_nodes: list[ast.AST] = [tree]
    node_count = 0
    for _ in range(MAX_TREE_DEPTH):
        level_nodes = [child for node in level_nodes for child in ast.iter_child_nodes(node)]
        node_count += len(level_nodes)
    # `ast.unparse` raises ValueError for an integer of thousands of digits.
    has_huge_integer = re.search(r"0[xXoObB]\w{1000}", source)
    return None if level_nodes or node_count > MAX_NODES or has_huge_integer else tree


def parse_program(source: str) -> Program | None:
    try:
        tree = parse_source(source)
    except SyntaxError:
        return None
    return Program(tree) if tree else None


def parse_literal(text: str) -> object:
    """Return the value of the literal `text`, or Ellipsis if it is not a literal."""
    try:
        match parse_source(text.strip()):
            case ast.Module(body=[ast.Expr(value=value)]):
                return ast.literal_eval(value)
    except SyntaxError, ValueError, TypeError, OverflowError:
        pass
    return ...


def find_nodes[Node: ast.AST](root: ast.AST, *types: type[Node]) -> Iterator[Node]:
    """Return the nodes of `types` at or below `root`, in preorder."""
    return (node for node in _get_descendants(root) if isinstance(node, types))


def has_node(root: ast.AST, *types: type[ast.AST]) -> bool:
    return any(find_nodes(root, *types))


def is_same_code(left: ast.AST, right: ast.AST) -> bool:
    return type(left) is type(right) and ast.unparse(left) == ast.unparse(right)


def get_names(root: ast.AST) -> set[str]:
    return {node.id for node in find_nodes(root, ast.Name)}


def get_assigned_names(root: ast.AST) -> set[str]:
    return {node.id for node in find_nodes(root, ast.Name) if isinstance(node.ctx, ast.Store)}


def get_loaded_names(root: ast.AST) -> set[str]:
    return {node.id for node in find_nodes(root, ast.Name) if isinstance(node.ctx, ast.Load)}


def get_callee_name(node: ast.AST | None) -> str:
    """Return the name of the function or method that `node` calls, or "" for other nodes."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


def find_calls(root: ast.AST, *names: str) -> list[ast.Call]:
    return [call for call in find_nodes(root, ast.Call) if get_callee_name(call) in names]


def get_string_literals(node: ast.AST) -> list[str]:
    return [
        constant.value
        for constant in find_nodes(node, ast.Constant)
        if isinstance(constant.value, str)
    ]


def get_parameter_names(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in function.args.posonlyargs + function.args.args]


def get_header(statement: ast.stmt) -> ast.AST:
    """Return the condition or iterable of a compound statement, or else `statement` itself."""
    if isinstance(statement, ast.If | ast.While):
        return statement.test
    return statement.iter if isinstance(statement, ast.For) else statement


def always_exits(block: list[ast.stmt], *exit_types: type[ast.stmt]) -> bool:
    """Return whether every path through `block` reaches a statement of `exit_types`."""
    for statement in block:
        if isinstance(statement, exit_types):
            return True
        if isinstance(statement, ast.If) and all(
            always_exits(branch, *exit_types) for branch in (statement.body, statement.orelse)
        ):
            return True
    return False


class Program:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.parents = {
            child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
        }

    @cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        return {function.name: function for function in find_nodes(self.tree, ast.FunctionDef)}

    @cached_property
    def bindings(self) -> dict[str, list[ast.AST]]:
        """The nodes that bind each name."""
        bindings: dict[str, list[ast.AST]] = defaultdict(list)
        for node in find_nodes(self.tree, ast.AST):
            match node:
                case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                    bindings[name].append(node)
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    bindings[name].append(node)
                case ast.alias(name=name, asname=alias):
                    bindings[alias or name].append(node)
        return dict(bindings)

    def iter_ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def find_enclosing[Node: ast.AST](self, node: ast.AST, *types: type[Node]) -> Node | None:
        """Return the nearest ancestor of `types`, without leaving the enclosing function."""
        for ancestor in self.iter_ancestors(node):
            if isinstance(ancestor, types):
                return ancestor
            if isinstance(ancestor, ast.FunctionDef):
                break
        return None

    def get_statement(self, node: ast.AST) -> ast.stmt:
        """Return `node` if it is a statement, or else the statement that contains it."""
        return next(
            candidate
            for candidate in (node, *self.iter_ancestors(node))
            if isinstance(candidate, ast.stmt)
        )

    def get_scope(self, node: ast.AST) -> ast.FunctionDef | ast.Module:
        return self.find_enclosing(node, ast.FunctionDef) or self.tree

    def find_in_scope[Node: ast.AST](self, scope: ast.AST, *types: type[Node]) -> list[Node]:
        """Like `find_nodes`, but exclude the functions nested in `scope`."""
        return [node for node in find_nodes(scope, *types) if self.get_scope(node) is scope]

    def get_local_bindings(self, name: ast.Name) -> list[ast.AST]:
        scope = self.get_scope(name)
        return [node for node in self.bindings.get(name.id, []) if self.get_scope(node) is scope]

    def get_assignments(self, name: ast.Name) -> list[ast.Assign]:
        """Return the `name = ...` statements in the scope of `name`."""
        statements = (self.parents[node] for node in self.get_local_bindings(name))
        return [statement for statement in statements if isinstance(statement, ast.Assign)]

    def get_block(self, statement: ast.stmt) -> list[ast.stmt]:
        """Return the statement list that contains `statement`."""
        fields = ast.iter_fields(self.parents[statement])
        return next(value for _, value in fields if isinstance(value, list) and statement in value)

    def get_following_statements(self, statement: ast.stmt) -> list[ast.stmt]:
        block = self.get_block(statement)
        return block[block.index(statement) + 1 :]

    def find_on_line[Node: ast.AST](self, line: int | None, *types: type[Node]) -> list[Node]:
        return [
            node for node in find_nodes(self.tree, *types) if getattr(node, "lineno", 0) == line
        ]

    def get_callees_on_line(self, line: int | None) -> set[str]:
        return set(map(get_callee_name, self.find_on_line(line, ast.Call)))

    def is_recursive(self, node: ast.AST) -> bool:
        """Return whether `node` is, or is in, a function that calls itself."""
        function = node if isinstance(node, ast.FunctionDef) else self.get_scope(node)
        return isinstance(function, ast.FunctionDef) and any(
            isinstance(call.func, ast.Name) for call in find_calls(function, function.name)
        )


def _get_descendants(node: ast.AST) -> list[ast.AST]:
    """Return `node` and its descendants in preorder, cached on `node` for repeated traversals."""
    descendants = vars(node).get("_descendants")
    # A shallow copy of a node shares the original's list, whose first element is the original.
    if descendants is None or descendants[0] is not node:
        descendants = [node]
        for child in ast.iter_child_nodes(node):
            descendants += _get_descendants(child) if child._fields else [child]
        vars(node)["_descendants"] = descendants
    return descendants
