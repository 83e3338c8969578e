"""Edits that add code: a missing term, condition, branch or statement."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import cast

from hints.diagnosis.program import (
    LOOPS,
    find_calls,
    find_nodes,
    get_callee_name,
    get_names,
    has_node,
)
from hints.diagnosis.search.context import (
    NUMBER_TYPES,
    SEQUENCE_TYPES,
    MutationContext,
    reads_input,
)
from hints.diagnosis.search.edits import Edit, Mutation, create_replacements
from hints.diagnosis.search.exchanges import exchange_names
from hints.diagnosis.search.statement_mutations import create_else_branch, create_insertion

MAX_PREDICATES = 45
MAX_GUARD_PREDICATES = 16


def iter_synthesized_edits(context: MutationContext, conditions: Sequence[str]) -> Iterator[Edit]:
    """Yield edits that add code. `conditions` are from passing programs, with variables renamed."""
    source = context.source
    for node in context.expressions:
        parent = context.program.parents[node]
        if getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ()):
            yield from create_replacements(source, node, _mutate_test(context, node, conditions))
        elif context.get_type(node) in NUMBER_TYPES and not isinstance(parent, ast.Expr):
            yield from create_replacements(source, node, _add_terms(context, node))
    for statement in context.statements:
        if isinstance(statement, ast.If) and not statement.orelse:
            yield from _iter_else_branches(context, statement)
        yield from _iter_updates(context, statement)
    yield from _iter_guards(context)


def _iter_predicates(context: MutationContext, node: ast.AST) -> Iterator[tuple[str, float]]:
    """Yield simple tests of the variables at `node`, each with an extra cost, cheapest first."""
    numeric_variable_names = context.get_variables(node, *NUMBER_TYPES)[:5]
    for name in numeric_variable_names:
        yield from ((f"{name} == {value}", 0) for value in (0, 1))
    for name in context.get_variables(node, *SEQUENCE_TYPES)[:3]:
        yield from ((f"len({name}) == {value}", 0) for value in (0, 1))
    for first_name, second_name in combinations(numeric_variable_names[:4], 2):
        yield from ((f"{first_name} {symbol} {second_name}", 0.1) for symbol in ("==", "<", ">"))
    for name in numeric_variable_names:
        yield f"{name} < 0", 0.1
    for value in [value for value in context.numbers if value not in (0, 1)][:3]:
        for name in numeric_variable_names[:3]:
            yield from ((f"{name} {symbol} {value}", 0.2) for symbol in ("==", ">"))


def _mutate_test(
    context: MutationContext, test: ast.expr, conditions: Sequence[str]
) -> Iterator[Mutation]:
    code = context.source.get_operand(test)
    for variant in _iter_test_variants(context, test):
        yield "add_condition", f"{code} or ({variant})", 1.75
        yield "add_condition", f"{code} and ({variant})", 1.85
    predicates = [(condition, -0.1) for condition in conditions]
    for predicate, cost in [*predicates, *_iter_predicates(context, test)][:MAX_PREDICATES]:
        yield "add_condition", f"{code} or ({predicate})", 1.95 + cost
        yield "add_condition", f"{code} and not ({predicate})", 1.95 + cost
        if cost < 0:
            yield "add_condition", f"{code} and ({predicate})", 1.95 + cost
        yield "new_condition", predicate, 2.2 + cost


def _iter_test_variants(context: MutationContext, test: ast.expr) -> Iterator[str]:
    """Yield the code of `test` with two variables exchanged, or with a literal changed."""
    code = context.source.get_text(test)
    names = [name for name in context.get_variables(test) if name in get_names(test)]
    for first_name, second_name in combinations(names[:4], 2):
        yield exchange_names(code, first_name, second_name)
    comparisons = list(find_nodes(test, ast.Compare))
    for comparison in comparisons[-1:]:
        left, right = context.source.get_operand(comparison.left), comparison.comparators[-1]
        if isinstance(right, ast.Constant) and isinstance(right.value, str):
            yield from (f"{left} == {text!r}" for text in [right.value[::-1], *context.strings[:8]])
        elif isinstance(right, ast.Constant) and isinstance(right.value, int):
            for value in dict.fromkeys([right.value + 1, right.value - 1, 0, *context.numbers[:4]]):
                yield from (f"{left} {symbol} {value}" for symbol in ("==", "!="))


def _add_terms(context: MutationContext, node: ast.expr) -> Iterator[Mutation]:
    parent, code = context.program.parents[node], context.source.get_operand(node)
    if get_callee_name(node) == "int" and "input" in code:
        return
    is_top_level = not isinstance(parent, ast.BinOp | ast.UnaryOp)
    extra_cost = 0 if is_top_level and not isinstance(node, ast.Constant) else 0.35
    for name in context.get_variables(node, *NUMBER_TYPES)[:6]:
        yield "add_term", f"{code} + {name}", 1.9 + extra_cost
        yield "add_term", f"{code} - {name}", 1.9 + extra_cost
        if not isinstance(node, ast.Name | ast.Constant):
            yield "expression_to_variable", name, 2.0
        if not extra_cost:
            for template in ("{} * {}", "{} % {}", "{} // {}", "max({}, {})", "min({}, {})"):
                yield "add_term", template.format(code, name), 2.2
    for value in dict.fromkeys([2, *context.numbers[:3]]) if not extra_cost else ():
        for symbol in ("*", "//", "%", "+", "-") if value not in (0, 1) else ():
            yield "add_term", f"{code} {symbol} {value}", 2.1
    for value in [value for value in context.numbers[3:] if value > 2] if not extra_cost else ():
        yield "add_term", f"{code} % {value}", 2.1
    loop = context.program.find_enclosing(node, ast.For)
    if is_top_level and loop and get_callee_name(loop.iter) == "range":
        index_name = context.source.get_text(loop.target)
        for name in context.get_variables(node, "list")[:3]:
            yield "expression_to_variable", f"{name}[{index_name}]", 1.9
    if not isinstance(node, ast.Constant):
        yield "expression_to_constant", "0", 2.2
        yield "expression_to_constant", "1", 2.2
    for name in context.get_variables(node, *SEQUENCE_TYPES)[:2] if is_top_level else ():
        for template in ("len({})", "{}[0]", "{}[-1]"):
            yield "expression_to_variable", template.format(name), 2.1


def _iter_result_statements(context: MutationContext, node: ast.AST) -> Iterator[str]:
    template = "return {}" if context.evidence.function else "print({})"
    yield from map(template.format, [*context.answers, *context.get_variables(node)[:3]])


def _iter_update_statements(context: MutationContext, statement: ast.stmt) -> Iterator[str]:
    names = context.get_variables(statement, *NUMBER_TYPES)[:5]
    for name in names:
        yield from (f"{name} += 1", f"{name} -= 1", f"{name} = 0", f"{name} = 1")
    if context.program.find_enclosing(statement, *LOOPS):
        for first_name, second_name in combinations(names[:4], 2):
            yield from (f"{first_name} = {second_name}", f"{second_name} = {first_name}")
    for name in context.get_variables(statement, "bool")[:2]:
        yield from (f"{name} = True", f"{name} = False")


def iter_missing_results(context: MutationContext) -> Iterator[Edit]:
    """Yield the two common insertions: a final `else` branch, and a variable's initialization."""
    for branch in [statement for statement in context.statements if isinstance(statement, ast.If)]:
        if not branch.orelse and (has_node(branch, ast.Return) or find_calls(branch, "print")):
            for body in [
                *_iter_result_statements(context, branch),
                *_iter_derived_else_bodies(context, branch),
            ]:
                yield create_else_branch(context.source, branch, body, 1.45)
    if function := context.evidence.function:
        names = dict.fromkeys(
            name.id
            for node in find_nodes(function, ast.Attribute, ast.Subscript)
            if isinstance(name := vars(node)["value"], ast.Name)
            if not context.program.get_local_bindings(name)
        )
        for code in (f"{name} = {value}" for name in names for value in ("[]", "{}")):
            yield create_insertion(
                context.source, function.body[0], "add_update", code, 1.2, is_after=False
            )


def _iter_derived_else_bodies(context: MutationContext, branch: ast.If) -> Iterator[str]:
    """Yield `else` bodies for `branch`: copies of earlier branches, and the next power of ten."""
    source = context.source
    chain = [branch]
    while source.is_elif(chain[-1]):
        chain.append(cast(ast.If, context.program.parents[chain[-1]]))
    bodies = ["\n".join(map(source.get_text, chained_branch.body)) for chained_branch in chain[:4]]
    yield from bodies[1:]
    yield re.sub(r"\b10+\b", r"\g<0>0", bodies[0])


def _iter_else_branches(context: MutationContext, branch: ast.If) -> Iterator[Edit]:
    bodies = [*_iter_result_statements(context, branch), *_iter_update_statements(context, branch)]
    if context.program.find_enclosing(branch, *LOOPS):
        bodies += ["break", "continue"]
    return (create_else_branch(context.source, branch, body, 1.8) for body in bodies)


def _iter_updates(context: MutationContext, statement: ast.stmt) -> Iterator[Edit]:
    source, program = context.source, context.program
    is_last = not program.get_following_statements(statement) and not source.is_elif(statement)
    is_exit = isinstance(statement, ast.Return | ast.Break | ast.Continue)
    if is_last and isinstance(program.parents[statement], (*LOOPS, ast.If)):
        for code in _iter_update_statements(context, statement):
            yield create_insertion(source, statement, "add_update", code, 2.1, is_after=not is_exit)
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) if context.variable_types.get(name) == "list":
            for code in (f"{name}.sort()", f"{name}.reverse()"):
                yield create_insertion(source, statement, "add_update", code, 1.9, is_after=True)


def _iter_guards(context: MutationContext) -> Iterator[Edit]:
    """Yield edits that insert a guard clause before the first statement after the input is read."""
    function = context.evidence.function
    input_statements = [
        statement
        for statement in context.statements
        if reads_input(statement) and not context.program.find_enclosing(statement, *LOOPS)
    ]
    block = function.body if function else []
    if input_statements and not function:
        block = context.program.get_following_statements(input_statements[-1])
    for anchor in block[:1]:
        predicates = list(_iter_predicates(context, anchor))[:MAX_GUARD_PREDICATES]
        for predicate, cost in predicates:
            for result_statement in _iter_result_statements(context, anchor):
                code = f"if {predicate}:\n    {result_statement}" + "\n    exit()" * (not function)
                yield create_insertion(
                    context.source, anchor, "add_guard", code, 2.15 + cost, is_after=False
                )
