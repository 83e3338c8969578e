"""Edits that copy a fragment of a passing program into the failing one."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from hints.diagnosis.comparison import tokenize_code
from hints.diagnosis.program import find_nodes, get_assigned_names, get_callee_name, get_names
from hints.diagnosis.search.context import MutationContext
from hints.diagnosis.search.edits import Edit, create_replacements
from hints.diagnosis.search.source import DEFINITIONS, NormalizedSource
from hints.diagnosis.search.statement_mutations import create_else_branch, create_insertion

MAX_FRAGMENTS = 60
MAX_STATEMENTS = 25
MAX_FRAGMENTS_PER_NODE = 5
STRING_OR_NAME = re.compile(r"""(?<![\w])'[^'\n]*'|(?<![\w.])[A-Za-z_]\w*(?!=[^=])""")


@dataclass(frozen=True)
class Donor:
    """A passing program, with the student's name for each variable that has a counterpart."""

    source: NormalizedSource
    root: ast.AST
    types: Mapping[ast.AST, str]
    names: Mapping[str, str]

    def translate_node(self, node: ast.AST) -> str | None:
        """Return the code of `node` with the student's names, or None if a name is unmapped."""
        program = self.source.program
        for name in _get_free_names(node) - self.names.keys():
            if any(
                isinstance(binding, ast.Name | ast.arg)
                for binding in program.bindings.get(name, ())
            ):
                return None
        code = self.source.get_text(node)
        return STRING_OR_NAME.sub(lambda match: self.names.get(match[0], match[0]), code)

    def get_conditions(self) -> list[str]:
        codes = map(self.translate_node, find_nodes(self.root, ast.Compare))
        return [code for code in dict.fromkeys(codes) if code and "__name__" not in code][:8]


def _get_free_names(node: ast.AST) -> set[str]:
    """Return the names in `node` that no comprehension or lambda within it binds."""
    loops = find_nodes(node, ast.comprehension)
    bound_names = {name for loop in loops for name in get_assigned_names(loop)}
    return get_names(node) - bound_names - {argument.arg for argument in find_nodes(node, ast.arg)}


def _ignores_computed_variables(context: MutationContext, donor: Donor, node: ast.AST) -> bool:
    """Return whether `node` of `donor` reads none of `context.computed_variables`."""
    return context.computed_variables.isdisjoint(map(donor.names.get, _get_free_names(node)))


def iter_transplants(context: MutationContext, donor: Donor) -> Iterator[Edit]:
    yield from _iter_replacements(context, donor)
    yield from _iter_insertions(context, donor)


def _get_role(source: NormalizedSource, node: ast.expr) -> str:
    """Return "test", "result" or the statement type for a top-level `node`, and otherwise ""."""
    parent = source.program.parents[node]
    if getattr(parent, "test", None) is node:
        return "test"
    if isinstance(parent, ast.Return) or get_callee_name(parent) == "print":
        return "result"
    return type(parent).__name__ if isinstance(parent, ast.stmt) else ""


def _iter_replacements(context: MutationContext, donor: Donor) -> Iterator[Edit]:
    source, donor_nodes = context.source, set(find_nodes(donor.root, ast.expr))
    fragments: dict[str, tuple[str, str | None, Counter[str]]] = {}
    bypass_flags: dict[str, bool] = {}
    for node in donor.source.expressions:
        if node in donor_nodes and not isinstance(node, ast.Name | ast.Constant):
            code = donor.translate_node(node)
            if code and "__name__" not in code and len(fragments) < MAX_FRAGMENTS:
                role = _get_role(donor.source, node)
                bypass_flags[code] = _ignores_computed_variables(context, donor, node)
                fragments[code] = role, donor.types.get(node), Counter(tokenize_code(code))
    for node in context.expressions:
        role, old_code = _get_role(source, node), source.get_text(node)
        is_leaf = isinstance(node, ast.Name | ast.Constant)
        if (is_leaf and not role) or (old_code in fragments and not role):
            continue
        old_tokens, costs = Counter(tokenize_code(old_code)), {}
        uses_computed_variable = role != "test" and not context.computed_variables.isdisjoint(
            old_tokens
        )
        for code, (donor_role, type_name, tokens) in fragments.items():
            has_same_role = bool(role) and role == donor_role
            if has_same_role or (type_name and type_name == context.get_type(node)):
                common_count = (tokens & old_tokens).total()
                distance = max(tokens.total(), old_tokens.total()) - common_count
                is_rewrite = 2 * common_count < old_tokens.total() or is_leaf
                if (
                    uses_computed_variable
                    and bypass_flags[code]
                    and (is_rewrite or code.startswith("print("))
                ):
                    continue  # It would bypass the student's computation and mask any fault.
                if has_same_role or not is_rewrite:
                    cost = 1 + 0.15 * distance + 0.5 * is_rewrite + 0.2 * (not has_same_role)
                    costs[code] = min(cost, 2.3 + 0.01 * distance), is_rewrite
        best_fragments = sorted(costs, key=costs.__getitem__)[:MAX_FRAGMENTS_PER_NODE]
        mutations = [
            ("rewrite" if costs[code][1] else "transplant", code, costs[code][0])
            for code in best_fragments
        ]
        yield from create_replacements(source, node, mutations)


def _iter_insertions(context: MutationContext, donor: Donor) -> Iterator[Edit]:
    source, statements = context.source, context.statements[:MAX_STATEMENTS]
    existing_code = set(map(source.get_text, statements))
    for donor_statement in list(find_nodes(donor.root, ast.stmt))[:MAX_STATEMENTS]:
        if isinstance(donor_statement, (*DEFINITIONS, ast.For, ast.While)):
            continue
        code = donor.translate_node(donor_statement)
        if isinstance(donor_statement, ast.If):
            translated_codes = [
                donor.translate_node(part)
                for part in (donor_statement.test, *donor_statement.body[:3])
            ]
            body = [part.replace("\n", "\n    ") for part in translated_codes[1:] if part]
            code = (
                "\n    ".join([f"if {translated_codes[0]}:", *body])
                if all(translated_codes)
                else None
            )
            if (
                code
                and get_callee_name(getattr(donor_statement.body[-1], "value", None)) == "print"
            ):
                code += "\n    exit()"
        if not code or code in existing_code or re.search(r"__name__|\b(input|stdin)\b", code):
            continue
        cost = 1.9 if isinstance(donor_statement, ast.If) else 2.1
        is_result = code.startswith(("return", "print"))
        if (
            is_result
            and len(tokenize_code(code)) > 3
            and _ignores_computed_variables(context, donor, donor_statement)
        ):
            continue
        create_edit = partial(create_insertion, source, operator="add_transplant", code=code)
        for index, anchor in enumerate(statements):
            # The index term breaks ties in favour of the earliest position.
            position_cost = cost + index / 200
            if not source.is_elif(anchor) and not is_result:
                yield create_edit(anchor, cost=position_cost, is_after=False)
            if not context.program.get_following_statements(anchor):
                yield create_edit(anchor, cost=position_cost, is_after=True)
            if isinstance(anchor, ast.If) and not anchor.orelse:
                yield create_else_branch(source, anchor, code, cost)
