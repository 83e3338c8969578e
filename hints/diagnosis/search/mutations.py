"""Mutations of operators, variables and subscripts within one expression."""

import ast
from collections.abc import Iterator

from hints.diagnosis.program import find_calls, get_callee_name, get_names, is_same_code
from hints.diagnosis.search.call_mutations import mutate_call, wrap_expression
from hints.diagnosis.search.context import NUMBER_TYPES, SEQUENCE_TYPES, MutationContext
from hints.diagnosis.search.edits import Edit, Mutation, create_replacements
from hints.diagnosis.search.literal_mutations import (
    interpolate_names,
    mutate_collection_items,
    mutate_constant,
)

SYMBOLS: dict[type, str] = {
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"},
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.MatMult: "@"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.And: "and", ast.Or: "or"},
}
ALTERNATIVES = {
    **{"<": ("<=", ">", ">=", "!=", "=="), "<=": ("<", ">=", "==", ">")},
    **{">": (">=", "<", "<=", "!=", "=="), ">=": (">", "<=", "==", "<")},
    **{"==": ("!=", ">=", "<=", "in", ">", "<"), "!=": ("==", ">", "<", "not in")},
    **{"in": ("not in", "=="), "not in": ("in", "!="), "is": ("==",), "is not": ("!=",)},
    **{"+": ("-", "*"), "-": ("+",), "*": ("+", "**", "/", "//"), "/": ("//", "%", "*")},
    **{"//": ("/", "%", "*"), "%": ("//", "/"), "**": ("*",), "^": ("**", "|")},
    **{"&": ("%", "|", "-"), "|": ("&", "^"), "<<": (">>",), ">>": ("<<",)},
}
"""The replacements for each operator, most frequent mistake first."""


def iter_expression_edits(context: MutationContext) -> Iterator[Edit]:
    source = context.source
    for node in context.expressions:
        yield from create_replacements(source, node, _mutate_expression(context, node))
    for index in context.evidence.find_nodes(ast.Slice):
        yield from create_replacements(source, index, _mutate_slice(context, index))


def _mutate_expression(context: MutationContext, node: ast.expr) -> Iterator[Mutation]:
    get_operand = context.source.get_operand
    match node:
        case ast.Compare():
            yield from _mutate_comparison(context, node)
        case ast.BoolOp():
            yield from _mutate_boolean(context, node)
        case ast.UnaryOp():
            yield "drop_unary", get_operand(node.operand), 1.3
        case ast.BinOp():
            yield from _mutate_arithmetic(context, node)
        case ast.IfExp(test=test, body=body, orelse=else_branch):
            yield (
                "swap_operands",
                f"{get_operand(else_branch)} if {get_operand(test)} else {get_operand(body)}",
                1.4,
            )
        case ast.Constant():
            yield from mutate_constant(context, node)
        case ast.JoinedStr(values=[ast.Constant(value=str(text))]):
            yield from interpolate_names(context, node, text)
        case ast.Subscript():
            yield from _mutate_subscript(context, node)
        case ast.Call():
            yield from mutate_call(context, node)
        case ast.Name():
            yield from _mutate_variable(context, node)
        case ast.List(elts=[item]) | ast.Tuple(elts=[item]) | ast.Set(elts=[item]):
            yield "unwrap", get_operand(item), 1.5
        case ast.List() | ast.Tuple() | ast.Set():
            yield from mutate_collection_items(context, node)
    if not isinstance(node, ast.Constant):
        yield from wrap_expression(context, node)


def _mutate_comparison(context: MutationContext, node: ast.Compare) -> Iterator[Mutation]:
    operands = [context.source.get_operand(operand) for operand in (node.left, *node.comparators)]
    symbols = [SYMBOLS[type(operator)] for operator in node.ops]

    def format_comparison(new_symbols: list[str], operand_codes: list[str] = operands) -> str:
        pairs = zip(new_symbols, operand_codes[1:], strict=True)
        return " ".join([operand_codes[0], *(f"{symbol} {operand}" for symbol, operand in pairs)])

    for index, symbol in enumerate(symbols):
        for rank, alternative_symbol in enumerate(ALTERNATIVES[symbol]):
            is_boundary = rank == 0 and symbol[0] in "<>"
            code = format_comparison([*symbols[:index], alternative_symbol, *symbols[index + 1 :]])
            yield "boundary" if is_boundary else "comparison", code, 1 + rank / 10
    if len(symbols) > 1:
        yield "boundary", format_comparison([ALTERNATIVES[symbol][0] for symbol in symbols]), 1.1
        yield (
            "mirror",
            f"{format_comparison(symbols)} or {format_comparison(symbols, operands[::-1])}",
            1.4,
        )
        return
    if symbols[0] in ("in", "not in"):
        yield "swap_operands", format_comparison(symbols, operands[::-1]), 1.3
    match node.left, node.comparators[0]:
        case ast.Subscript(
            slice=ast.Constant(0 | 1 as item_index)
        ) as left, ast.Subscript() as right:
            if is_same_code(left.slice, right.slice):
                container_codes = [
                    context.source.get_operand(operand.value) for operand in (left, right)
                ]
                yield (
                    "index",
                    format_comparison(
                        symbols,
                        [
                            f"{container_code}[{1 - item_index}]"
                            for container_code in container_codes
                        ],
                    ),
                    1.1,
                )
        case left, _ if context.get_type(left) in ("tuple", "list"):
            yield (
                "index",
                format_comparison(symbols, [f"{operand}[1]" for operand in operands]),
                1.3,
            )
        case left, _ if context.get_type(left) == "str":
            yield (
                "wrap",
                format_comparison(symbols, [f"int({operand})" for operand in operands]),
                1.5,
            )


def _mutate_boolean(context: MutationContext, node: ast.BoolOp) -> Iterator[Mutation]:
    source, symbol = context.source, SYMBOLS[type(node.op)]
    operands = [source.get_operand(value) for value in node.values]
    opposite_symbol = "or" if symbol == "and" else "and"
    yield "logic", f" {opposite_symbol} ".join(operands), 1
    yield "swap_operands", f" {symbol} ".join(operands[::-1]), 1.6
    for index in range(min(len(operands), 6)):
        yield "drop_condition", f" {symbol} ".join(operands[:index] + operands[index + 1 :]), 1.6
    if len(operands) > 2:
        yield (
            "logic",
            f"({f' {symbol} '.join(operands[:-1])}) {opposite_symbol} {operands[-1]}",
            1.3,
        )
        yield "logic", f"{operands[0]} {opposite_symbol} ({f' {symbol} '.join(operands[1:])})", 1.3
    # Regroup the operands: `a or b and c` may be intended as `(a or b) and c`.
    match node.values:
        case [first_operand, ast.BoolOp(values=[middle_operand, *remaining_operands])]:
            right_code = f" {opposite_symbol} ".join(map(source.get_operand, remaining_operands))
            left_code = (
                f"{source.get_operand(first_operand)} {symbol} {source.get_operand(middle_operand)}"
            )
            yield "precedence", f"({left_code}) {opposite_symbol} {right_code}", 1.1
        case [ast.BoolOp(values=[*remaining_operands, middle_operand]), last_operand]:
            left_code = f" {opposite_symbol} ".join(map(source.get_operand, remaining_operands))
            right_code = (
                f"{source.get_operand(middle_operand)} {symbol} {source.get_operand(last_operand)}"
            )
            yield "precedence", f"{left_code} {opposite_symbol} ({right_code})", 1.1
        case [ast.Compare(left=left, ops=[operator]), *_]:
            prefix = f"{source.get_operand(left)} {SYMBOLS[type(operator)]} "
            pairs = zip(node.values, operands, strict=True)
            expanded_operands = [
                prefix * (not isinstance(value, ast.Compare)) + code for value, code in pairs
            ]
            if expanded_operands != operands:
                yield "logic", f" {symbol} ".join(expanded_operands), 1


def _mutate_arithmetic(context: MutationContext, node: ast.BinOp) -> Iterator[Mutation]:
    get_operand, symbol = context.source.get_operand, SYMBOLS[type(node.op)]
    left, right = get_operand(node.left), get_operand(node.right)
    is_sequence = context.get_type(node) in SEQUENCE_TYPES
    for rank, alternative_symbol in enumerate(() if is_sequence else ALTERNATIVES.get(symbol, ())):
        yield "arithmetic", f"{left} {alternative_symbol} {right}", 1.1 + rank / 10
    if symbol not in "+*" or is_sequence:
        yield "swap_operands", f"{right} {symbol} {left}", 1.3
    yield "drop_term", left, 1.2 if isinstance(node.right, ast.Constant) else 1.6
    yield "drop_term", right, 1.6
    if symbol in ("/", "//"):
        yield "rounding", f"-(-{left} // {right})", 1.4
    if is_sequence and symbol == "+":
        yield "separator", f"{left} + ' ' + {right}", 1.6
    if isinstance(inner_operation := node.left, ast.BinOp):
        right_code = f"({get_operand(inner_operation.right)} {symbol} {right})"
        yield (
            "precedence",
            f"{get_operand(inner_operation.left)} {SYMBOLS[type(inner_operation.op)]} {right_code}",
            1.15,
        )
    if isinstance(inner_operation := node.right, ast.BinOp):
        left_code = f"({left} {symbol} {get_operand(inner_operation.left)})"
        yield (
            "precedence",
            f"{left_code} {SYMBOLS[type(inner_operation.op)]} {get_operand(inner_operation.right)}",
            1.15,
        )


def _mutate_subscript(context: MutationContext, node: ast.Subscript) -> Iterator[Mutation]:
    source = context.source
    container_code, index_code = source.get_operand(node.value), source.get_text(node.slice)
    yield "unwrap", container_code, 1.7
    if isinstance(node.slice, ast.Slice):
        return
    yield "unwrap", index_code, 1.6
    if not context.get_type(node):
        yield "brackets", f"{container_code}({index_code})", 1.2
    if isinstance(inner_subscript := node.value, ast.Subscript):
        inner_index_code = source.get_text(inner_subscript.slice)
        code = f"{source.get_operand(inner_subscript.value)}[{index_code}][{inner_index_code}]"
        yield "swap_operands", code, 1.1
    if isinstance(context.program.parents[node], ast.Return):
        for bounds in (f":{index_code}", f":({index_code}) + 1", f"{index_code}:"):
            yield "slice", f"{container_code}[{bounds}]", 1.3


def _mutate_slice(context: MutationContext, node: ast.Slice) -> Iterator[Mutation]:
    slice_operands = (node.lower, node.upper, node.step)
    lower, upper, step = (
        context.source.get_operand(slice_operand) if slice_operand else ""
        for slice_operand in slice_operands
    )
    yield "slice", f"{upper}:{lower}:{step}", 1.3
    yield "slice", f"{lower}:{upper}:{'' if step else -1}", 1.5
    yield "slice", f"{'' if lower else 1}:{upper}:{step}", 1.5
    yield "slice", f"{lower}:{'' if upper else -1}:{step}", 1.5
    for offset in ("+ 1", "- 1") if lower and upper else ():
        yield "slice", f"{lower} {offset}:{upper} {offset}:{step}", 1.3


def _mutate_variable(context: MutationContext, node: ast.Name) -> Iterator[Mutation]:
    program, type_name = context.program, context.get_type(node)
    if node.id in program.functions:
        yield "brackets", f"{node.id}()", 1.3
        return
    is_bound = node.id in program.bindings
    if not is_bound and type_name not in ("", "type"):
        return
    same_type_names = context.get_variables(
        node, *NUMBER_TYPES * (type_name in NUMBER_TYPES), type_name
    )
    for name in context.get_variables(node):
        if name.lower() == node.id.lower() or not is_bound:
            yield "variable", name, 1.2
        else:
            yield "variable", name, 1.5 if name in same_type_names or not type_name else 1.9
    if not is_bound:
        yield "quotes", repr(node.id), 1.3
    if isinstance(program.parents[node], ast.Return):
        yield from (("expression_to_constant", code, 1.4) for code in ("0", "1"))
    for loop in program.iter_ancestors(node):
        if isinstance(loop, ast.For) and node.id in get_names(loop.target):
            yield from _mutate_loop_variable(context, node, loop)
        elif isinstance(loop, ast.For) and loop.iter is not node and is_same_code(loop.iter, node):
            yield "variable", context.source.get_text(loop.target), 1.3


def _mutate_loop_variable(
    context: MutationContext, node: ast.Name, loop: ast.For
) -> Iterator[Mutation]:
    """Yield mutations that replace `node`, the variable of `loop`, with its item or its index."""
    if get_callee_name(loop.iter) == "range":
        cost = 1.3 if find_calls(loop.iter, "len") else 1.5
        for name in context.get_variables(node, *SEQUENCE_TYPES)[:3]:
            yield "index", f"{name}[{node.id}]", cost
    elif isinstance(loop.iter, ast.Name):
        yield "index", f"{loop.iter.id}.index({node.id})", 1.5
        yield "index", f"{loop.iter.id}[{node.id}]", 1.5
