"""Converts the literal arguments of calls to and from trees."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from hints.diagnosis.generation.values import DictItems, SetItems, TupleItems

PLACEHOLDER = "_literal_"
LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp)


class _LiteralExtractor(ast.NodeTransformer):
    def __init__(self) -> None:
        self.values: list[object] = []

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.Lambda):
            return node
        if isinstance(node, LITERALS):
            try:
                self.values.append(ast.literal_eval(node))
            except ValueError, TypeError:
                pass
            else:
                return ast.Name(PLACEHOLDER)
        return self.generic_visit(node)


def parse_calls(texts: Sequence[str]) -> Iterator[tuple[dict[str, Any], Callable[[Any], str]]]:
    """Group `texts` that differ only in literals. Yield each group's trees and renderer."""
    groups: dict[str, dict[str, object]] = defaultdict(dict)
    for text in texts:
        extractor = _LiteralExtractor()
        try:
            template = ast.unparse(extractor.visit(ast.parse(text.strip(), mode="eval")))
        except SyntaxError, ValueError, RecursionError:
            continue
        if extractor.values and template.count(PLACEHOLDER) == len(extractor.values):
            groups[template][text] = tuple(extractor.values)
    for template, arguments in groups.items():
        trees = _convert_values(list(arguments.values()))
        yield dict(zip(arguments, trees, strict=True)), partial(_render_call, template)


def _convert_values(values: list[Any]) -> list[Any]:
    """Convert `values`, all from one path, to trees. Tuples of one length become records."""
    containers = [value for value in values if isinstance(value, list | tuple | set | dict)]
    if not containers:
        return values
    converted_values: Iterator[Any]
    is_record = all(isinstance(value, tuple) for value in containers)
    if is_record and len({len(value) for value in containers}) == 1 and containers[0]:
        columns = [_convert_values(list(column)) for column in zip(*containers, strict=True)]
        converted_values = zip(*columns, strict=True)
    else:
        sequences = [_list_items(value) for value in containers]
        items = iter(_convert_values([item for sequence in sequences for item in sequence]))
        converted_values = (
            type(sequence)([next(items) for _ in sequence]) for sequence in sequences
        )
    return [
        next(converted_values) if isinstance(value, list | tuple | set | dict) else value
        for value in values
    ]


def _list_items(container: object) -> list[Any]:
    match container:
        case dict():
            return DictItems(container.items())
        case set():
            return SetItems(sorted(container, key=repr))
        case tuple():
            return TupleItems(container)
    assert isinstance(container, list)
    return container


def _render_call(template: str, arguments: tuple[Any, ...]) -> str:
    prefix, *suffixes = template.split(PLACEHOLDER)
    pairs = zip(arguments, suffixes, strict=True)
    return prefix + "".join(_render_literal(value) + text for value, text in pairs)


def _render_literal(value: object) -> str:
    if isinstance(value, DictItems):
        return "{" + ", ".join(": ".join(map(_render_literal, pair)) for pair in value) + "}"
    if not isinstance(value, list | tuple):
        return repr(value)
    items_code = ", ".join(map(_render_literal, value))
    if isinstance(value, SetItems):
        return f"{{{items_code}}}" if value else "set()"
    if isinstance(value, tuple | TupleItems):
        return f"({items_code}{',' * (len(value) == 1)})"
    return f"[{items_code}]"
