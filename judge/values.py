"""Compare a return value, encoded by `serialization.encode_value`, with the expected literal."""

import ast
import math
from functools import lru_cache
from typing import Any

from judge.outputs import TOLERANCE, are_close


class _InfinityTransformer(ast.NodeTransformer):
    """Replace `inf` and `float("inf")` with constants, because infinity has no literal."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(math.inf) if node.id == "inf" else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        values_by_source = {"float('inf')": math.inf, "float('-inf')": -math.inf}
        value = values_by_source.get(ast.unparse(node))
        return node if value is None else ast.Constant(value)


def parse_expected_value(text: str) -> object:
    """Parse a call case's expected value. Raise ValueError if `text` is not a Python literal."""
    try:
        return ast.literal_eval(_InfinityTransformer().visit(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError(f"{text.strip()[:60]!r} is not a Python literal") from error


_parse_expected_cached = lru_cache(maxsize=256)(parse_expected_value)


def is_expected_value(expected_literal: str, encoded_value: object) -> bool:
    expected = _parse_expected_cached(expected_literal)
    try:
        return _is_matching_value(expected, encoded_value)
    except TypeError, ValueError, OverflowError, RecursionError:
        return False


def _is_matching_value(expected: Any, encoded_value: Any) -> bool:
    """Return whether `encoded_value` matches `expected`, whose size bounds the recursion."""
    match expected, encoded_value:
        case (list(), ["list", list(items)]) | (tuple(), ["tuple", list(items)]):
            return len(expected) == len(items) and all(
                map(_is_matching_value, expected, items, strict=True)
            )
        case set(), ["set", list(items)]:
            pairs = [(item, None) for item in items]
            return _has_matching_items(dict.fromkeys(expected), pairs)
        case dict(), ["dict", list(pairs)]:
            return _has_matching_items(expected, pairs)
    return _is_matching_key(expected, _decode_key(encoded_value))


def _has_matching_items(expected: dict[Any, object], pairs: list[Any]) -> bool:
    if len(expected) != len(pairs):
        return False
    unmatched_keys = {key: key for key in expected}
    for encoded_key, encoded_item in pairs:
        key = _decode_key(encoded_key)
        # A linear search is needed only for float keys that match approximately.
        candidates = [unmatched_keys[key]] if key in unmatched_keys else unmatched_keys
        for candidate in candidates:
            if _is_matching_key(candidate, key) and _is_matching_value(
                expected[candidate], encoded_item
            ):
                del unmatched_keys[candidate]
                break
        else:
            return False
    return True


def _decode_key(encoded_value: object) -> object:
    """Decode `encoded_value` if it is hashable, or else return a unique sentinel object."""
    match encoded_value:
        case None | bool() | int() | float() | str():
            return encoded_value
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["bytes", str(digits)]:
            return bytes.fromhex(digits)
        case ["complex", [float(real), float(imaginary)]]:
            return complex(real, imaginary)
        case ["tuple", list(items)]:
            return tuple(map(_decode_key, items))
    return object()


def _is_matching_key(expected: object, actual: object) -> bool:
    match expected, actual:
        case (bool(), _) | (_, bool()):
            return expected is actual
        case float(), int() | float():
            return are_close(expected, actual)
        case int(), float():
            return expected == actual or abs(expected - actual) <= TOLERANCE
        case complex(), complex() | float() | int():
            return are_close(expected.real, actual.real) and are_close(expected.imag, actual.imag)
        case tuple(), tuple():
            return len(expected) == len(actual) and all(
                map(_is_matching_key, expected, actual, strict=True)
            )
    return expected == actual
