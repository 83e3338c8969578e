"""Candidate edits: patches to the normalized source, with the affected syntax tree node."""

import ast
import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hints.diagnosis.execution.executor import Patch
from hints.diagnosis.findings import Repair
from hints.diagnosis.observations import AppliedEdit, EditKind
from hints.diagnosis.program import parse_program
from hints.diagnosis.search.source import INTERPOLATED_STRINGS, NormalizedSource

Mutation = tuple[str, str, float]
"""An operator's name, the code that replaces a node, and the edit's cost."""

REPEATED_EDIT_COST = 0.1
UNIFORM_OPERATORS = frozenset({"print_to_return", "return_to_print", "add_return", "delete_print"})
"""Operators that are also tried at all of their sites at once."""
OPERATOR_CHANGES = frozenset({"arithmetic", "boundary", "comparison"})
"""Operators whose change of symbol is also tried throughout a statement."""
OPERATOR_SYMBOLS = frozenset({"+", "-", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!="})


class Edit(NamedTuple):
    cost: float
    """How unusual the edit is: about 1 for a common mistake, and up to about 3."""
    operator: str
    kind: EditKind
    node: ast.AST
    code: str
    """The new code, if any."""
    line: int
    patches: tuple[Patch, ...]

    def overlaps(self, other: Edit) -> bool:
        return any(
            start <= other_end and other_start <= end
            for start, end, _ in self.patches
            for other_start, other_end, _ in other.patches
        )

    def to_applied_edit(self) -> AppliedEdit:
        return AppliedEdit(self.kind, self.node, self._parse_code(), self.line, self.operator)

    def _parse_code(self) -> ast.AST | None:
        is_slice = isinstance(self.node, ast.Slice)
        program = parse_program(f"_[{self.code}]" if is_slice else self.code)
        if not (program and program.tree.body):
            return None
        statement = program.tree.body[0]
        if isinstance(self.node, ast.stmt) or not isinstance(statement, ast.Expr):
            return statement
        value = statement.value
        return value.slice if is_slice and isinstance(value, ast.Subscript) else value


def create_replacements(
    source: NormalizedSource, node: ast.expr | ast.stmt, mutations: Iterable[Mutation]
) -> Iterator[Edit]:
    old_code = source.get_text(node)
    for operator, code, cost in mutations:
        if code != old_code:
            patches = (source.replace_node(node, code),)
            yield Edit(cost, operator, "replace", node, code, node.lineno, patches)


def convert_rule_repair(source: NormalizedSource, repair: Repair, line: int) -> Edit | None:
    """Convert `repair` to an `Edit` on `line`. Return None if a node has no span in `source`."""
    patches = []
    for edit in repair:
        if edit.node not in source.spans:
            return None
        node, replacement = _widen_to_expression(source, edit.node, edit.replacement or ast.Pass())
        code = ast.unparse(ast.fix_missing_locations(replacement))
        if edit.operation == "insert_before":
            patches.append(source.insert_before(source.program.get_statement(edit.node), code))
        elif edit.operation == "insert_after":
            patches.append(source.insert_after(source.program.get_statement(edit.node), code))
        else:
            patches.append(source.replace_node(node, code))
    if not repair:
        return None
    first_edit = repair[0]
    kinds_by_operation: dict[str, EditKind] = {"replace": "replace", "delete": "delete"}
    code = ast.unparse(first_edit.replacement) if first_edit.replacement else ""
    kind = kinds_by_operation.get(first_edit.operation, "insert")
    return Edit(0.8, "rule", kind, first_edit.node, code, line, tuple(patches))


def _widen_to_expression(
    source: NormalizedSource, node: ast.AST, replacement: ast.AST
) -> tuple[ast.AST, ast.AST]:
    """Return `node` and `replacement`, widened to the enclosing f-string if they are part of one.

    An f-string's text and format specification cannot be patched as expressions.
    """
    while True:
        parent = source.program.parents[node]
        parent_copy = copy.copy(parent)
        if isinstance(parent, INTERPOLATED_STRINGS):
            vars(parent_copy)["values"] = [
                replacement if part is node else part for part in parent.values
            ]
        elif getattr(parent, "format_spec", None) is node:
            vars(parent_copy)["format_spec"] = replacement
        else:
            return node, replacement
        node, replacement = parent, parent_copy


def combine_repeated_edits(source: NormalizedSource, edits: Iterable[Edit]) -> Iterator[Edit]:
    """Yield a combined edit for each group of `edits` that repeat one change at several sites."""
    groups: dict[object, dict[Patch, Edit]] = defaultdict(dict)
    for edit in edits:
        if len(edit.patches) == 1 and edit.kind in ("replace", "delete"):
            start, end, code = patch = edit.patches[0]
            is_uniform = edit.operator in UNIFORM_OPERATORS
            groups[edit.operator if is_uniform else (source.text[start:end], code)][patch] = edit
            if edit.operator in OPERATOR_CHANGES and isinstance(edit.node, ast.expr):
                old_tokens, new_tokens = set(source.text[start:end].split()), set(edit.code.split())
                changed_symbols = frozenset(old_tokens ^ new_tokens).intersection(OPERATOR_SYMBOLS)
                group = groups[source.program.get_statement(edit.node), changed_symbols]
                if len(changed_symbols) == 2 and not any(map(edit.overlaps, group.values())):
                    group[patch] = edit
    for group in groups.values():
        first_edit = min(group.values(), key=lambda edit: edit.line, default=None)
        if first_edit and len(group) > 1 and (first_edit.operator != "variable" or len(group) == 2):
            yield first_edit._replace(
                cost=first_edit.cost + REPEATED_EDIT_COST, patches=tuple(group)
            )
