"""Statement-level edits: deletion, replacement, insertion, reindentation and reordering."""

import ast
import textwrap
from collections.abc import Iterator
from functools import partial

from hints.diagnosis.execution.executor import Patch
from hints.diagnosis.observations import EditKind
from hints.diagnosis.program import LOOPS, find_calls, get_callee_name
from hints.diagnosis.search.context import MutationContext
from hints.diagnosis.search.edits import Edit, Mutation, create_replacements
from hints.diagnosis.search.mutations import ALTERNATIVES, SYMBOLS
from hints.diagnosis.search.source import NormalizedSource, get_last_line

BLOCKS = (*LOOPS, ast.If)


def iter_statement_edits(context: MutationContext) -> Iterator[Edit]:
    source = context.source
    for statement in context.statements:
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            continue
        yield from create_replacements(source, statement, _mutate_statement(context, statement))
        if not source.is_elif(statement):
            yield from _iter_moves(source, statement)
        if isinstance(statement, ast.If):
            yield from _iter_branch_edits(source, statement)
        yield from _iter_missing_exits(context, statement)
    for name, function in context.program.functions.items():
        is_top_level = context.program.parents[function] is context.program.tree
        if (
            is_top_level
            and not context.evidence.function
            and not find_calls(context.program.tree, name)
        ):
            last_statement = context.program.tree.body[-1]
            yield create_insertion(
                source, last_statement, "call_entry", f"{name}()", 1.2, is_after=True
            )


def create_insertion(
    source: NormalizedSource,
    anchor: ast.stmt,
    operator: str,
    code: str,
    cost: float,
    *,
    is_after: bool,
) -> Edit:
    patch = (source.insert_after if is_after else source.insert_before)(anchor, code)
    line = get_last_line(anchor) if is_after else anchor.lineno
    return Edit(cost, operator, "insert", anchor, code, line, (patch,))


def create_else_branch(source: NormalizedSource, branch: ast.If, body: str, cost: float) -> Edit:
    patch = source.insert_after(branch, "else:\n" + textwrap.indent(body, "    "))
    return Edit(cost, "add_else", "else", branch, body, get_last_line(branch), (patch,))


def _mutate_statement(context: MutationContext, statement: ast.stmt) -> Iterator[Mutation]:
    get_text, get_operand = context.source.get_text, context.source.get_operand
    is_in_function = context.program.get_scope(statement) is not context.program.tree
    match statement:
        case ast.AugAssign(target=target, op=operator, value=value):
            symbol = SYMBOLS[type(operator)]
            for alternative_symbol in ALTERNATIVES.get(symbol, ()):
                yield (
                    "arithmetic",
                    f"{get_text(target)} {alternative_symbol}= {get_text(value)}",
                    1.2,
                )
            yield "assignment", f"{get_text(target)} = {get_text(value)}", 1.4
            yield (
                "swap_operands",
                f"{get_text(target)} = {get_operand(value)} {symbol} {get_text(target)}",
                1.5,
            )
            yield from _mutate_target(context, statement, target)
        case ast.Assign(targets=[target], value=value):
            yield from _mutate_assignment(context, statement, target, value)
        case ast.Expr(value=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
            yield "assignment", f"{get_text(left)} = {get_text(right)}", 1
            for update in ("+= 1", "-= 1"):
                yield "assignment", f"{get_text(left)} {update}", 1.4
        case ast.Expr(value=ast.Call(args=[_, *_] as arguments) as call) if (
            get_callee_name(call) == "print"
        ):
            if is_in_function:
                yield "print_to_return", f"return {', '.join(map(get_text, arguments))}", 1.1
        case ast.Expr(value=value):
            if is_in_function:
                yield "add_return", f"return {get_text(value)}", 1.2
            yield "add_print", f"print({get_text(value)})", 1.5
            for name in context.get_variables(statement)[:4]:
                is_used = name in get_text(value)
                yield "assignment", f"{name} = {get_text(value)}", 1.2 if is_used else 1.9
        case ast.Return(value=value):
            if value and not context.evidence.function:
                yield "return_to_print", f"print({get_text(value)})", 1.4
            for name in context.get_variables(statement)[:5]:
                yield "returned_variable", f"return {name}", 1.8
        case ast.Break():
            yield "loop_exit", "continue", 1.1
            yield "loop_exit", "return" if is_in_function else "exit()", 1.4
        case ast.Continue() | ast.Pass():
            yield "loop_exit", "break", 1.2
        case ast.While():
            yield "if_while", "if" + get_text(statement).removeprefix("while"), 1.7


def _mutate_assignment(
    context: MutationContext, statement: ast.Assign, target: ast.expr, value: ast.expr
) -> Iterator[Mutation]:
    left, right = context.source.get_text(target), context.source.get_text(value)
    if context.program.find_enclosing(statement, *LOOPS):
        yield "assignment", f"{left} += {right}", 1.2
        for function_name in ("max", "min") if context.get_type(value) == "int" else ():
            yield "assignment", f"{left} = {function_name}({left}, {right})", 1.5
    if isinstance(value, ast.Name | ast.Subscript):
        yield "swap_operands", f"{right} = {left}", 1.3
    if context.get_type(value) == "NoneType" and isinstance(value, ast.Call):
        yield "assignment", right, 1.1
    if isinstance(target, ast.Tuple) and len(target.elts) <= 4:
        names = [context.source.get_text(item) for item in target.elts]
        for index in range(len(names) - 1):
            swapped_names = [*names[:index], names[index + 1], names[index], *names[index + 2 :]]
            yield "swap_operands", f"{', '.join(swapped_names)} = {right}", 1.5
    yield from _mutate_target(context, statement, target)


def _mutate_target(
    context: MutationContext, statement: ast.stmt, target: ast.expr
) -> Iterator[Mutation]:
    if isinstance(target, ast.Name):
        remaining_code = context.source.get_text(statement).removeprefix(target.id)
        for name in context.get_variables(statement, context.get_type(target))[:5]:
            yield "target", name + remaining_code, 1.1 if name.lower() == target.id.lower() else 1.7


def _create_move(
    statement: ast.stmt, kind: EditKind, cost: float, *patches: Patch, code: str = ""
) -> Edit:
    return Edit(cost, kind, kind, statement, code, statement.lineno, patches)


def _iter_moves(source: NormalizedSource, statement: ast.stmt) -> Iterator[Edit]:
    program, code = source.program, source.get_text(statement)
    parent, block = program.parents[statement], program.get_block(statement)
    index, removal = block.index(statement), source.replace_node(statement, "pass")
    previous_statement = block[index - 1] if index else None
    next_statement = block[index + 1] if index + 1 < len(block) else None
    create_move = partial(_create_move, statement)

    if code.startswith("print("):
        yield create_move("delete", 1.15, removal)._replace(operator="delete_print")
    else:
        yield create_move("delete", 1.6, removal)
    if isinstance(parent, BLOCKS) and not next_statement:
        cost = 1.05 if isinstance(parent, LOOPS) or len(block) > 1 else 1.4
        insertion = source.insert_after(source.get_chain_head(parent), code)
        yield create_move("outdent", cost, removal, insertion)
        if loop := program.find_enclosing(parent, *LOOPS):
            yield create_move("outdent", 1.3, removal, source.insert_after(loop, code))
    if isinstance(previous_statement, BLOCKS):
        for body in (previous_statement.body, previous_statement.orelse):
            if body:
                yield create_move("indent", 1.2, removal, source.insert_after(body[-1], code))
    if isinstance(statement, ast.Assign):
        if isinstance(parent, LOOPS):
            yield create_move("hoist", 1.1, removal, source.insert_before(parent, code))
        for later_statement in block[index + 1 :]:
            if isinstance(later_statement, LOOPS):
                yield create_move(
                    "sink", 1.15, removal, source.insert_before(later_statement.body[0], code)
                )
    if next_statement and not isinstance(next_statement, ast.Return):
        next_code = source.get_text(next_statement)
        patches = (
            source.replace_node(statement, next_code),
            source.replace_node(next_statement, code),
        )
        yield create_move("swap", 1.5, *patches, code=next_code)


def _iter_branch_edits(source: NormalizedSource, branch: ast.If) -> Iterator[Edit]:
    start, code = source.spans[branch][0], source.get_text(branch)
    create_move = partial(_create_move, branch)
    block = source.program.get_block(branch)
    if source.is_elif(branch):
        yield create_move("rejoin", 1.2, (start, start + 2, ""))
    elif block[0] is not branch and isinstance(block[block.index(branch) - 1], ast.If):
        yield create_move("rejoin", 1.1, (start, start, "el"))
    if not branch.orelse and not source.is_elif(branch):
        loop_code = "while" + code.removeprefix("if")
        yield from create_replacements(source, branch, [("if_while", loop_code, 1.5)])
    match branch.orelse:
        case [ast.If() as second_branch]:
            first_branch = ast.If(branch.test, branch.body, second_branch.orelse)
            reordered_code = ast.unparse(
                ast.If(second_branch.test, second_branch.body, [first_branch])
            )
            patch = source.replace_node(branch, reordered_code)
            yield create_move("swap", 1.3, patch, code=source.get_text(second_branch))


def _iter_missing_exits(context: MutationContext, statement: ast.stmt) -> Iterator[Edit]:
    """Yield edits that append an exit or a result to the block that `statement` ends."""
    program, parent = context.program, context.program.parents[statement]
    if program.get_following_statements(statement) or context.source.is_elif(statement):
        return
    create_edit = partial(create_insertion, context.source, statement, is_after=True)
    if isinstance(statement, ast.Return | ast.Break | ast.Continue):
        return
    if isinstance(parent, ast.If):
        if program.find_enclosing(statement, *LOOPS):
            yield create_edit("add_exit", "break", 1.3)
            yield create_edit("add_exit", "continue", 1.5)
        if not context.evidence.function and find_calls(parent, "print"):
            yield create_edit("add_exit", "exit()", 1.35)
    if isinstance(parent, ast.FunctionDef):
        for code in [*context.get_variables(statement), *context.answers]:
            yield create_edit("add_result", f"return {code}", 1.3)
    if isinstance(parent, ast.Module):
        for code in [*context.get_variables(statement)[:4], *context.answers]:
            yield create_edit("add_result", f"print({code})", 1.5)
