"""Mutations of calls, and conversions that may have been left out around an expression."""

import ast
from collections.abc import Iterator

from hints.diagnosis.program import SORT_FUNCTIONS, get_callee_name
from hints.diagnosis.search.context import NUMBER_TYPES, MutationContext
from hints.diagnosis.search.edits import Mutation

CONFUSED_CALLEES = (
    ("min", "max"),
    ("int", "float", "round", "str"),
    ("any", "all"),
    ("len", "sum"),
    ("floor", "ceil"),
    ("list", "set", "sorted", "tuple"),
    ("append", "extend", "add"),
    ("remove", "pop", "discard", "popleft"),
    ("upper", "lower", "title", "capitalize", "swapcase"),
    ("lower", "islower"),
    ("upper", "isupper"),
    ("strip", "lstrip", "rstrip"),
    ("startswith", "endswith"),
    ("isupper", "islower", "isalpha", "isdigit"),
    ("keys", "values", "items"),
    ("find", "rfind", "count", "index"),
    ("read", "readline", "readlines"),
    ("sort", "reverse"),
    ("bisect", "bisect_left", "bisect_right"),
    ("permutations", "combinations", "combinations_with_replacement"),
    ("ljust", "rjust"),
)
WRAPPERS = {
    "int": ("abs({})", "str({})", "-{}", "max({}, 0)"),
    "float": ("int({})", "round({})", "abs({})", "round({}, 2)", "str({})"),
    "str": (
        *("int({})", "float({})", "len({})", "list({})", "{}[::-1]", "{}.lower()", "{}.upper()"),
        *("{}.strip()", "{}.split()"),
    ),
    "list": (
        *("sorted({})", "len({})", "set({})", "{}[::-1]", "{}[0]", "{}[-1]", "{}[:]", "sum({})"),
        *("list(map(int, {}))", "max({})", "min({})", "''.join({})", "tuple({})"),
    ),
    "tuple": ("list({})", "{}[0]", "{}[1]"),
    "set": ("sorted({})", "len({})", "list({})"),
    "dict": ("{}.items()", "{}.values()", "len({})"),
    "map": ("list({})",),
    "": ("int({})", "str({})", "len({})"),
}
"""Templates that wrap an expression, keyed by the expression's runtime type."""


def mutate_call(context: MutationContext, node: ast.Call) -> Iterator[Mutation]:
    source, callee_name = context.source, get_callee_name(node)
    callee_code = source.get_operand(node.func)
    arguments = [source.get_text(argument) for argument in node.args]
    keywords = [source.get_text(keyword) for keyword in node.keywords]

    def format_call(*argument_codes: str, callee: str = callee_code) -> str:
        return f"{callee}({', '.join(argument_codes)})"

    alternative_names = [
        alternative_name
        for group in CONFUSED_CALLEES
        if callee_name in group
        for alternative_name in group
    ]
    if callee_name in context.program.functions:
        alternative_names = sorted(context.program.functions)[:5]
    for alternative_name in alternative_names:
        callee = callee_code.removesuffix(callee_name) + alternative_name
        yield "callee", format_call(*arguments, *keywords, callee=callee), 1.25
    for index in range(len(keywords)):
        yield "keyword", format_call(*arguments, *keywords[:index], *keywords[index + 1 :]), 1.2
    if callee_name in SORT_FUNCTIONS:
        yield "keyword", format_call(*arguments, *keywords, "reverse=True"), 1.1
        yield "keyword", format_call(*arguments, *keywords, "key=lambda item: item[1]"), 1.5
        yield "keyword", format_call(*arguments, *keywords, "key=int"), 1.5
    for index in range(min(len(arguments) - 1, 3)):
        swapped_arguments = [
            *arguments[:index],
            *arguments[index : index + 2][::-1],
            *arguments[index + 2 :],
        ]
        yield "swap_operands", format_call(*swapped_arguments, *keywords), 1.35
    for index in range(min(len(arguments), 4) if len(arguments) > 1 else 0):
        remaining_arguments = arguments[:index] + arguments[index + 1 :]
        yield (
            "drop_argument",
            format_call(*remaining_arguments, *keywords),
            1.3 if callee_name == "range" else 1.6,
        )
    if isinstance(node.func, ast.Attribute):
        yield "unwrap", source.get_operand(node.func.value), 1.6
    if len(arguments) == 1 and callee_name != "print":
        yield "unwrap", arguments[0], 1.5
        if not context.get_type(node):
            yield "brackets", f"{callee_code}[{arguments[0]}]", 1.2
    if callee_name == "range" and arguments:
        yield from _mutate_range([f"({argument})" for argument in arguments])
    if callee_name == "print":
        for argument_codes, cost in _iter_print_arguments(context, node, arguments):
            yield "print_format", format_call(*argument_codes, *keywords), cost


def _mutate_range(bounds: list[str]) -> Iterator[Mutation]:
    if len(bounds) == 1:
        # Skipping a list's first item passes by coincidence more often than it is the repair.
        yield "range", f"range(1, {bounds[0]})", 1.9 if "len(" in bounds[0] else 1.3
        yield "range", f"range(1, {bounds[0]} + 1)", 1.2
        return
    for offset in ("+ 1", "- 1"):
        shifted_bounds = [f"{bound} {offset}" for bound in bounds[:2]]
        yield "range", f"range({', '.join(shifted_bounds + bounds[2:])})", 1.3
    if len(bounds) == 2:
        yield "range", f"range({bounds[0]}, {bounds[1]}, -1)", 1.4


def _iter_print_arguments(
    context: MutationContext, node: ast.Call, arguments: list[str]
) -> Iterator[tuple[list[str], float]]:
    for keyword in ("end=''", "end=' '", "sep=''", "sep='\\n'"):
        if keyword.startswith("end") or len(arguments) > 1 or "*" in "".join(arguments):
            yield [*arguments, keyword], 1.2
    type_names = [context.get_type(argument) for argument in node.args]
    if len(arguments) > 1 and set(type_names) == {"int"}:
        yield [f"{argument} + 1" for argument in arguments], 1.3
    if len(arguments) == 1 and type_names[0] not in (*NUMBER_TYPES, "bool"):
        starred_argument = arguments[0] if arguments[0].startswith("*") else f"*({arguments[0]})"
        yield [starred_argument], 1.1
        yield [starred_argument, "sep=''"], 1.2
        yield [starred_argument, "sep='\\n'"], 1.2


def wrap_expression(context: MutationContext, node: ast.expr) -> Iterator[Mutation]:
    parent, type_name = context.program.parents[node], context.get_type(node)
    if isinstance(parent, ast.Expr):
        return
    code = context.source.get_operand(node)
    if getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp):
        yield "negate", f"not {code}", 1.45
        return
    is_index = isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node
    is_index_or_range_bound = is_index or get_callee_name(parent) == "range"
    is_top_level = isinstance(parent, ast.stmt) or get_callee_name(parent) == "print"
    if type_name == "int" or (not type_name and is_index_or_range_bound):
        cost = 1.1 if is_index_or_range_bound else 1.35 if is_top_level else 1.65
        yield "offset", f"{code} + 1", cost
        yield "offset", f"{code} - 1", cost
    for template in WRAPPERS.get(type_name, ()):
        callee_name = template.removeprefix("{}.").partition("(")[0]
        is_plausible = callee_name in context.solution_callees or type_name == "float"
        cost = 2 - 0.3 * is_plausible - 0.2 * is_top_level
        if callee_name != get_callee_name(node) and callee_name != get_callee_name(parent):
            yield "wrap", template.format(code), cost
