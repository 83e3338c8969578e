"""Serialize a program's values and exceptions for its JSON report."""

import sys
from itertools import islice
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType

from .compilation import FILENAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_FRAMES = 12
MAX_VARIABLES = 12
MAX_MESSAGE_LENGTH = 500
MAX_VARIABLE_REPR_LENGTH = 80
MAX_VALUE_REPR_LENGTH = 70_000
MAX_VALUE_SIZE = 250_000
"""The maximum total of items and characters in a return value, so that it fits in a report."""
MAX_REPR_ITEMS = 8
DEFINITION_TYPES = (ModuleType, FunctionType, BuiltinFunctionType, type)
DICT_KEYS: type = type({}.keys())
DICT_ITEMS: type = type({}.items())
BRACKETS = {list: ("[", "]"), tuple: ("(", ")"), set: ("{", "}"), dict: ("{", "}")}
TYPES_BY_TAG: dict[str, Any] = {
    "list": list,
    "tuple": tuple,
    "set": (set, frozenset, DICT_KEYS, DICT_ITEMS),
}
NOT_A_LITERAL = ("other", None)


def serialize_return_value(value: object) -> dict[str, object]:
    try:
        encoded_value = encode_value(value, [MAX_VALUE_SIZE])
    except RecursionError, OverflowError:
        return {"value": NOT_A_LITERAL, "value_repr": _format_short_repr(value)}
    try:
        value_repr = repr(value)[:MAX_VALUE_REPR_LENGTH]
    except Exception:
        value_repr = _format_short_repr(value)
    return {"value": encoded_value, "value_repr": value_repr}


def encode_value(value: Any, size_budget: list[int], depth: int = 0) -> object:
    """Encode `value` as JSON data, treating a subclass as its base type.

    Decrement `size_budget[0]` by the encoded size, and raise OverflowError if it is exhausted.
    """
    size_budget[0] -= 1 + (len(value) if isinstance(value, str | bytes | bytearray) else 0)
    if size_budget[0] < 0 or depth > 200:
        raise OverflowError
    if value is None or isinstance(value, bool | float | str):
        return value
    if isinstance(value, int):
        return value if value.bit_length() < 64 else ("int", encode_value(hex(value), size_budget))
    if isinstance(value, bytes | bytearray):
        return ("bytes", value.hex())
    if isinstance(value, complex):
        return ("complex", (value.real, value.imag))
    depth += 1
    if isinstance(value, dict):
        return (
            "dict",
            [
                [encode_value(element, size_budget, depth) for element in pair]
                for pair in value.items()
            ],
        )
    for tag, types in TYPES_BY_TAG.items():
        if isinstance(value, types):
            return (tag, [encode_value(item, size_budget, depth) for item in value])
    for module_name, class_name in (("fractions", "Fraction"), ("decimal", "Decimal")):
        if type(value) is getattr(sys.modules.get(module_name), class_name, None):
            number = float(value)
            return (
                encode_value(int(value), size_budget)
                if number.is_integer() and value == int(value)
                else number
            )
    return NOT_A_LITERAL


def serialize_exception(error: BaseException) -> dict[str, object]:
    stack = []
    traceback = error.__traceback__
    while traceback:
        stack.append((traceback.tb_frame, traceback.tb_lineno))
        traceback = traceback.tb_next
    try:
        message = str(error)[:MAX_MESSAGE_LENGTH]
    except Exception:
        message = ""
    return {"type": type(error).__name__, "message": message, **_get_error_location(stack)}


def serialize_interrupted_frame(frame: FrameType | None) -> dict[str, object]:
    stack = []
    while frame:
        stack.append((frame, frame.f_lineno or _find_last_line(frame)))
        frame = frame.f_back
    return {"type": "", "message": "", **_get_error_location(stack[::-1])}


def _find_last_line(frame: FrameType) -> int:
    """Return the last line before `f_lasti`. A loop's backward jump may have no line number."""
    lines = [line for start, _, line in frame.f_code.co_lines() if line and start <= frame.f_lasti]
    return lines[-1] if lines else frame.f_code.co_firstlineno


def _get_error_location(stack: list[tuple[FrameType, int]]) -> dict[str, object]:
    student_frames = [
        (frame, line) for frame, line in stack if frame.f_code.co_filename == FILENAME
    ]
    if not student_frames:
        return {}
    del student_frames[MAX_FRAMES // 2 : -MAX_FRAMES // 2]
    variables = (
        (name, type(value).__name__, _format_short_repr(value)[:MAX_VARIABLE_REPR_LENGTH])
        for name, value in list(student_frames[-1][0].f_locals.items())
        if str(name).isidentifier()
        and not str(name).startswith("__")
        and not isinstance(value, DEFINITION_TYPES)
    )
    return {
        "frames": [(line, frame.f_code.co_name) for frame, line in student_frames],
        "variables": list(islice(variables, MAX_VARIABLES)),
    }


def _format_short_repr(value: Any, depth: int = 2) -> str:
    """Return a bounded-length repr of `value` without calling the program's `__repr__` methods."""
    value_type = type(value)
    if value_type in (str, bytes):
        return repr(value) if len(value) <= 40 else f"{value[:40]!r}..."
    if value_type is int:
        return repr(value) if value.bit_length() < 200 else "<a very large int>"
    if value is None or value_type in (bool, float, complex, range):
        return repr(value)
    base_type = next((base_type for base_type in BRACKETS if isinstance(value, base_type)), None)
    if base_type is None:
        return f"<{value_type.__name__}>"
    if not value:
        return repr(base_type())
    max_items = MAX_REPR_ITEMS if depth else 0
    if base_type is dict:
        pairs = islice(dict.items(value), max_items)
        item_reprs = [
            f"{_format_short_repr(key, depth - 1)}: {_format_short_repr(item, depth - 1)}"
            for key, item in pairs
        ]
    else:
        item_reprs = [_format_short_repr(item, depth - 1) for item in islice(value, max_items)]
    if len(value) > max_items:
        item_reprs.append("...")
    opening_bracket, closing_bracket = BRACKETS[base_type]
    comma = "," if base_type is tuple and len(value) == 1 else ""
    return opening_bracket + ", ".join(item_reprs) + comma + closing_bracket
