"""Inputs as trees: a tuple is a record with fixed fields, and a list has a variable length."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

ITEM = -1
"""The path step that selects every item of a list."""

Path = tuple[int, ...]
Fields = dict[Path, list[Any]]
"""Every value at each path, in reading order."""


class TupleItems(list[Any]):
    """The items of a tuple whose length varies between cases."""


class SetItems(list[Any]):
    pass


class DictItems(list[Any]):
    """Records of a key and a value."""


def flatten_tree(tree: object) -> Fields:
    fields: Fields = defaultdict(list)

    def visit_value(value: object, path: Path) -> None:
        if isinstance(value, tuple):
            for index, field in enumerate(value):
                visit_value(field, (*path, index))
            if ITEM not in path:
                return
        elif isinstance(value, list):
            item_path = (*path, ITEM)
            for item in value:
                visit_value(item, item_path)
        fields[path].append(value)

    visit_value(tree, ())
    return dict(fields)


def map_path(tree: Any, path: Path, transform: Callable[[Any], Any]) -> Any:
    """Return a copy of `tree` with `transform` applied to every value at `path`."""
    if not path:
        return transform(tree)
    step, remaining_path = path[0], path[1:]
    if step == ITEM and isinstance(tree, list):
        return type(tree)(map_path(item, remaining_path, transform) for item in tree)
    if isinstance(tree, tuple) and 0 <= step < len(tree):
        return (*tree[:step], map_path(tree[step], remaining_path, transform), *tree[step + 1 :])
    return tree


def replace_values(tree: object, path: Path, values: list[Any]) -> Any:
    value_iterator = iter(values)
    return map_path(tree, path, lambda value: next(value_iterator, value))


def get_list_path(path: Path) -> Path:
    """Return the part of `path` up to its last `ITEM`. Paths that share it have aligned values."""
    return path[: len(path) - path[::-1].index(ITEM)] if ITEM in path else ()


def is_number(value: object) -> bool:
    return type(value) in (int, float)
