"""Detect whether code can modify state outside its own namespace.

Running stateless code in a new namespace is equivalent to running it in a new process, at a tenth
of the cost. This is not a security boundary: a program that bypasses the check can access only its
own earlier cases.
"""

from opcode import opmap
from types import CodeType

STATELESS_MODULES = ("collections", "functools", "itertools", "math", "string")
"""The server imports these once, before forking."""
IMPORT_NAME, EXTENDED_ARG = opmap["IMPORT_NAME"], opmap["EXTENDED_ARG"]
IMPORT_FLAG_BITS = 2
"""The number of low bits in IMPORT_NAME's argument that hold the lazy import flags."""
# A class pattern reads attributes without listing their names.
STATEFUL_OPCODES = {opmap["STORE_ATTR"], opmap["DELETE_ATTR"], opmap["MATCH_CLASS"]}
STATEFUL_NAMES = {
    *("open", "eval", "exec", "compile", "globals", "locals", "vars"),
    *("getattr", "setattr", "delattr", "Formatter", "update_wrapper", "wraps"),
    *("register", "total_ordering", "gi_frame", "cr_frame", "ag_frame"),
    *("breakpoint", "help", "license", "credits", "copyright"),
    # `collections.abc.sys`, and the object that an AttributeError was raised for.
    *("sys", "obj"),
}
ALLOWED_UNDERSCORE_NAMES = {
    "_",
    "__name__",
    "__doc__",
    "__annotate__",
    "__conditional_annotations__",
}


def is_stateless(code: CodeType) -> bool:
    code_objects = [code]
    for code_object in code_objects:
        if _can_access_shared_state(code_object):
            return False
        code_objects += [
            constant for constant in code_object.co_consts if isinstance(constant, CodeType)
        ]
    return True


def _can_access_shared_state(code: CodeType) -> bool:
    names, opcodes, arguments = code.co_names, code.co_code[::2], code.co_code[1::2]
    if not (STATEFUL_OPCODES.isdisjoint(opcodes) and STATEFUL_NAMES.isdisjoint(names)):
        return True
    if any(name[:1] == "_" and name not in ALLOWED_UNDERSCORE_NAMES for name in names):
        return True
    return IMPORT_NAME in opcodes and any(
        opcodes[index - 1] == EXTENDED_ARG
        or names[arguments[index] >> IMPORT_FLAG_BITS] not in STATELESS_MODULES
        for index, opcode in enumerate(opcodes)
        if opcode == IMPORT_NAME
    )
