"""Extraction of names and types from exception messages."""

import ast
import math
import re
import string
from collections.abc import Iterator

from hints.diagnosis.evidence import Crash, Evidence
from hints.diagnosis.type_inference import infer_type

# "not all arguments converted" comes from `%` on a string, not from a call.
WRONG_ARGUMENTS = (
    r"arguments?\b(?! converted).*(given|got)|missing .*argument|keyword argument|takes no arg"
)
MODULE_MEMBERS = {
    # In a student's program `integer` means the type, not the module `math.integer`.
    **{
        name: module.__name__
        for module in (math, string)
        for name in dir(module)
        if len(name) > 1 and name != "integer"
    },
    **dict.fromkeys(["randint", "choice", "shuffle"], "random"),
    **dict.fromkeys(["Counter", "defaultdict", "deque", "OrderedDict"], "collections"),
    **dict.fromkeys(["mean", "median"], "statistics"),
    "itemgetter": "operator",
    "reduce": "functools",
    "deepcopy": "copy",
}
"""The module that defines each commonly used standard-library name."""


def find_undefined_names(evidence: Evidence, *error_types: str) -> Iterator[tuple[ast.Name, Crash]]:
    """Yield the node of each name that raised one of `error_types`, by default `NameError`."""
    for crash in evidence.iter_crashes(*error_types or ["NameError"]):
        if match := re.search(r"'(\w+)'", crash.message):
            name_nodes = evidence.program.find_on_line(crash.line, ast.Name)
            name_nodes.sort(key=lambda name_node: isinstance(name_node.ctx, ast.Store))
            yield from [(name_node, crash) for name_node in name_nodes if name_node.id == match[1]][
                :1
            ]


def extract_type_names(crash: Crash) -> list[str]:
    if "not all arg" in crash.message or "can't multiply" in crash.message:
        return ["str", "int"]
    matches = re.findall(r"""concatenate (\w+)|['"](\w+)['"]""", crash.message)
    return [concatenated_name or quoted_name for concatenated_name, quoted_name in matches]


def extract_type_name(crash: Crash) -> str:
    """Return the first type name in the message, or "" if there is none."""
    return next(iter(extract_type_names(crash)), "")


def get_type_at_crash(evidence: Evidence, crash: Crash, node: ast.AST) -> str:
    return crash.types.get(ast.unparse(node)) or infer_type(evidence, node)
