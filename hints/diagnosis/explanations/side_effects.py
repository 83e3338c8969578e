"""Sentences about changes that a function makes to its arguments."""

import ast

from hints.diagnosis.catalogue import format_code, render_phrase
from hints.diagnosis.evidence import Evidence, split_call_case
from hints.diagnosis.explanations.outcomes import format_value, join_phrases
from hints.diagnosis.explanations.trace_queries import get_statement_at
from hints.diagnosis.observations import Example, Step
from hints.diagnosis.program import find_nodes, get_header, get_parameter_names, parse_literal

MAX_STATEMENTS = 3


def _find_list_mutation_steps(evidence: Evidence, example: Example) -> dict[str, list[Step]]:
    """Map each list parameter of the tested function to the steps that change it."""
    function = evidence.function
    if not function or evidence.program.is_recursive(function.body[0]):
        return {}
    steps = [step for step in example.trace.steps if step.function == function.name]
    return {
        name: [step for step in steps if step.before.get(name) != step.after.get(name)]
        for name in get_parameter_names(function)
        if steps and steps[0].before.get(name, "").startswith("[")
    }


def describe_modified_argument(evidence: Evidence, statement: ast.stmt, example: Example) -> str:
    """Describe an argument that `statement` indexes after an earlier line mutated it."""
    steps = example.trace.get_steps(statement.lineno)
    indexed_names = {
        ast.unparse(node.value)
        for node in find_nodes(get_header(statement), ast.Subscript)
        if isinstance(node.ctx, ast.Load)
    }
    for name, mutating_steps in _find_list_mutation_steps(evidence, example).items():
        if len(steps) == 1 and name in indexed_names and mutating_steps:
            initial_value = mutating_steps[0].before.get(name, "")
            if steps[0].before.get(name, initial_value) != initial_value:
                return render_phrase(
                    "modified-argument",
                    line=mutating_steps[0].line,
                    name=name,
                    value=format_value(initial_value),
                )
    return ""


def describe_side_effect_origin(evidence: Evidence, example: Example) -> str:
    """Describe the statements that mutated an argument in `example`, if only that is wrong."""
    if not (example.is_call and split_call_case(example.input)[1]) or example.trace.error:
        return ""
    match parse_literal(example.expected.strip()), parse_literal(example.trace.result):
        case [expected, _], [actual, final_value] if expected == actual:
            for name, mutating_steps in _find_list_mutation_steps(evidence, example).items():
                statements = [get_statement_at(evidence, step.line) for step in mutating_steps]
                codes = list(
                    dict.fromkeys(
                        f"`{format_code(statement)}`" for statement in statements if statement
                    )
                )
                if 0 < len(codes) <= MAX_STATEMENTS and mutating_steps[-1].after.get(name) == repr(
                    final_value
                ):
                    return render_phrase(
                        "origin-side-effect",
                        value=format_value(mutating_steps[0].before.get(name, "")),
                        statements=join_phrases(codes),
                    )
    return ""
