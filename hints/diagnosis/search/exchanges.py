"""Edits that exchange two variables which the student has confused."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations

from hints.diagnosis.program import find_nodes, get_parameter_names
from hints.diagnosis.search.context import MutationContext
from hints.diagnosis.search.edits import Edit, create_replacements

MAX_NAMES = 4


def exchange_names(code: str, first_name: str, second_name: str) -> str:
    replacements = {first_name: second_name, second_name: first_name}
    return re.sub(r"(?<![\w.'])\w+", lambda match: replacements.get(match[0], match[0]), code)


def iter_exchanges(context: MutationContext) -> Iterator[Edit]:
    source, variable_types = context.source, context.variable_types
    for node in context.expressions:
        if isinstance(context.program.parents[node], ast.stmt):
            variables = context.get_variables(node)
            used_names = [
                name_node.id
                for name_node in find_nodes(node, ast.Name)
                if name_node.id in variables
            ]
            mutations = [
                ("exchange", exchange_names(source.get_text(node), first_name, second_name), 1.45)
                for first_name, second_name in combinations(
                    list(dict.fromkeys(used_names))[:MAX_NAMES], 2
                )
                if len(used_names) > 2
                and variable_types.get(first_name) == variable_types.get(second_name)
            ]
            yield from create_replacements(source, node, mutations)
    function = context.evidence.function
    for first_name, second_name in combinations(
        get_parameter_names(function)[:MAX_NAMES] if function else (), 2
    ):
        name_nodes = [
            node
            for node in context.expressions
            if isinstance(node, ast.Name) and node.id in (first_name, second_name)
        ]
        replacement_codes = [
            exchange_names(name_node.id, first_name, second_name) for name_node in name_nodes
        ]
        patches = list(map(source.replace_node, name_nodes, replacement_codes, strict=True))
        # The variables may be swapped in only the first `use_count` uses.
        for use_count in (
            range(2, min(len(name_nodes), 6) + 1)
            if variable_types.get(first_name) == variable_types.get(second_name)
            else ()
        ):
            line = name_nodes[0].lineno
            yield Edit(
                1.5,
                "exchange",
                "replace",
                name_nodes[0],
                replacement_codes[0],
                line,
                tuple(patches[:use_count]),
            )
