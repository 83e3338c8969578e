"""A normalized copy of a program's text, which edits patch by offset."""

import ast
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from hints.diagnosis.execution.executor import Patch
from hints.diagnosis.execution.tracer import PROBE_NAME
from hints.diagnosis.program import Program, find_nodes

INTERPOLATED_STRINGS = (ast.JoinedStr, ast.TemplateStr)
ATOMS = (
    *(ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.JoinedStr),
    *(ast.List, ast.ListComp, ast.Dict, ast.Set),
)
DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)


class NormalizedSource:
    """One statement per line, with uniform indentation. Nodes are those of the original tree."""

    def __init__(self, program: Program) -> None:
        """Normalize `program`. Raise SyntaxError or ValueError if it cannot be reparsed."""
        self.program = program
        self.text = ast.unparse(program.tree) + "\n"
        with warnings.catch_warnings(action="ignore"):
            reparsed_tree = ast.parse(self.text)
        lines = self.text.split("\n")
        line_offsets = [0, *accumulate(len(line) + 1 for line in lines)]

        def get_offset(line: int, column: int) -> int:
            """Return the character offset of `line` and the UTF-8 byte offset `column`."""
            return line_offsets[line - 1] + len(lines[line - 1].encode()[:column].decode())

        self.spans: dict[ast.AST, tuple[int, int]] = {}
        self.statements: dict[int, ast.stmt] = {}
        """The statement at each line of `text`."""
        self._indents: dict[ast.AST, str] = {}
        for node, reparsed_node in zip(
            ast.walk(program.tree), ast.walk(reparsed_tree), strict=True
        ):
            if isinstance(reparsed_node, ast.expr | ast.stmt | ast.keyword):
                end = get_offset(reparsed_node.end_lineno or 0, reparsed_node.end_col_offset or 0)
                self.spans[node] = get_offset(reparsed_node.lineno, reparsed_node.col_offset), end
                if isinstance(node, ast.stmt):
                    self.statements[reparsed_node.lineno] = node
                    self._indents[node] = " " * reparsed_node.col_offset

    def get_text(self, node: ast.AST) -> str:
        """Return the code of `node`. A statement is dedented, and an `elif` becomes an `if`."""
        start, end = self.spans[node]
        if not isinstance(node, ast.stmt):
            return self.text[start:end]
        text = self.text[start + 2 * self.is_elif(node) : end]
        return text.replace("\n" + self._indents[node], "\n")

    def get_operand(self, node: ast.AST) -> str:
        """Return the code of `node`, in parentheses unless it is atomic."""
        text = self.get_text(node)
        return text if isinstance(node, ATOMS) else f"({text})"

    def is_elif(self, node: ast.AST) -> bool:
        return isinstance(node, ast.If) and self.text.startswith("elif", self.spans[node][0])

    def get_chain_head(self, statement: ast.stmt) -> ast.stmt:
        """Return the first `if` of the chain if `statement` is an `elif`, and otherwise
        `statement`.
        """
        while self.is_elif(statement):
            statement = self.program.get_statement(self.program.parents[statement])
        return statement

    def replace_node(self, node: ast.AST, code: str) -> Patch:
        if isinstance(node, ast.stmt):
            code = code.replace("\n", "\n" + self._indents[node])
            if self.is_elif(node):
                code = "el" + code if code.startswith("if ") else self._indent_as_else(node, code)
        elif not isinstance(node, ast.Slice | ast.keyword | ast.Starred) and code[:1] != "*":
            code = f"({code})"
        return *self.spans[node], code

    def insert_before(self, statement: ast.stmt, code: str) -> Patch:
        head = self.get_chain_head(statement)
        start, newline = self.spans[head][0], "\n" + self._indents[head]
        return start, start, code.replace("\n", newline) + newline

    def insert_after(self, statement: ast.stmt, code: str) -> Patch:
        end, newline = self.spans[statement][1], "\n" + self._indents[statement]
        return end, end, newline + code.replace("\n", newline)

    def _indent_as_else(self, branch: ast.stmt, code: str) -> str:
        return f"else:\n{self._indents[branch]}" + "    " + code.replace("\n", "\n    ")

    @cached_property
    def expressions(self) -> list[ast.expr]:
        """The expressions that can be replaced by any other, in reading order."""
        excluded_nodes: set[ast.AST] = set()
        for node in find_nodes(self.program.tree, ast.AST):
            if isinstance(node, INTERPOLATED_STRINGS):
                excluded_nodes.update(node.values)
            elif isinstance(node, ast.pattern | ast.arg | ast.type_param | ast.TypeAlias):
                excluded_nodes.update(find_nodes(node, ast.expr))
            for field in ("format_spec", "func"):
                excluded_nodes.add(getattr(node, field, None) or self.program.tree)
            for field in ("annotation", "returns"):
                if annotation := getattr(node, field, None):
                    excluded_nodes.update(find_nodes(annotation, ast.expr))
        return [
            node
            for node in find_nodes(self.program.tree, ast.expr)
            if node not in excluded_nodes and not isinstance(node, ast.Slice | ast.Starred)
            if isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            if not any(isinstance(item, ast.Slice) for item in getattr(node, "elts", ()))
        ]

    def create_probes(self, nodes: Sequence[ast.AST]) -> list[Patch]:
        """Return patches that report the value of each of `nodes` by index, preserving line
        numbers.
        """
        markers = []
        for index, node in enumerate(nodes):
            start, end = self.spans[node]
            markers.append(((start, 1, -end, index), f" {PROBE_NAME}({index}, ("))
            markers.append(((end, 0, -start, -index), "))"))
        texts: dict[int, str] = {}
        for (offset, *_), text in sorted(markers):
            # A leading space is needed after a keyword, and is illegal at the start of a statement.
            is_separated = offset not in texts and self.text[offset - 1 : offset].isalnum()
            texts[offset] = texts.get(offset, "") + (text if is_separated else text.lstrip())
        return [(offset, offset, text) for offset, text in texts.items()]

    def apply_patches(self, patches: Iterable[Patch]) -> str:
        text = self.text
        for start, end, code in sorted(patches, reverse=True):
            text = text[:start] + code + text[end:]
        return text

    def map_patched_lines(self, patches: Sequence[Patch]) -> dict[int, ast.stmt]:
        """Map line numbers after applying `patches` to the original statements."""
        statements = {}
        for line, statement in self.statements.items():
            offset = self.spans[statement][0]
            preceding_patches = [patch for patch in patches if patch[1] <= offset]
            if not any(start < offset < end for start, end, _ in patches):
                shifts = (
                    code.count("\n") - self.text.count("\n", patch_start, patch_end)
                    for patch_start, patch_end, code in preceding_patches
                )
                statements[line + sum(shifts)] = statement
        return statements


def get_header_nodes(statement: ast.stmt) -> list[ast.AST]:
    """Return the nodes of `statement` that are not inside a nested statement."""
    # The list is cached on the node. A shallow copy shares it, so check its first element.
    nodes: list[ast.AST] | None = vars(statement).get("_header_nodes")
    if nodes is None or nodes[0] is not statement:
        nodes = [statement]
        for child in ast.iter_child_nodes(statement):
            if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
                nodes += find_nodes(child, ast.AST)
        vars(statement)["_header_nodes"] = nodes
    return nodes


def get_last_line(statement: ast.stmt) -> int:
    """Return the line of the last statement nested in `statement`."""
    return max(descendant.lineno for descendant in find_nodes(statement, ast.stmt))
