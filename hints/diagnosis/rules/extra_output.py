"""Output that should not be printed, or that is never printed."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.program import LOOPS, find_calls, find_nodes, get_names
from hints.diagnosis.repairs import delete_statements, insert_after, move_after, replace_node
from hints.diagnosis.rules.output import find_responsible_print, get_unexpected_prints
from hints.diagnosis.rules.registry import Findings, register_detector


@register_detector
def detect_extra_output(evidence: Evidence) -> Findings:
    program = evidence.program
    output_line_pairs = [
        (expected.strip().splitlines(), actual.strip().splitlines())
        for expected, actual in evidence.get_wrong_outputs()
    ]
    unexpected_print_statements = get_unexpected_prints(evidence) if output_line_pairs else []
    prompt_statements = [
        statement
        for statement in unexpected_print_statements
        if not get_names(statement) - {"print"}
        if any(
            isinstance(next_statement, ast.Assign) and find_calls(next_statement, "input")
            for next_statement in program.get_following_statements(statement)[:1]
        )
    ]
    if prompt_statements:
        yield create_finding(
            "printed-prompt.before-input",
            prompt_statements[0],
            delete_statements(*prompt_statements),
            text=next(node for node in find_nodes(prompt_statements[0], ast.Constant)),
        )
        return
    if not output_line_pairs or not all(
        len(actual) > len(expected) for expected, actual in output_line_pairs
    ):
        return
    if unexpected_print_statements:
        yield create_finding(
            "extra-output.unexpected-text",
            unexpected_print_statements[0],
            delete_statements(*unexpected_print_statements),
            code=unexpected_print_statements[0],
        )
    call = find_responsible_print(evidence)
    loop = program.find_enclosing(call, *LOOPS) if call else None
    if (
        call
        and loop
        and loop.body[-1] is program.parents[call]
        and all(actual[-1:] == expected[-1:] for expected, actual in output_line_pairs)
    ):
        yield create_finding(
            "print-in-loop.every-pass", call, move_after(loop.body[-1], loop), loop_line=loop.lineno
        )
    elif not unexpected_print_statements and all(
        set(expected) <= set(actual) for expected, actual in output_line_pairs
    ):
        enclosing_if = call and program.find_enclosing(call, ast.If)
        yield create_finding(
            "extra-output.extra-lines",
            call,
            topics=evidence.question.topics if loop else ["if-else"] * bool(enclosing_if),
        )


@register_detector
def detect_missing_print(evidence: Evidence) -> Findings:
    program = evidence.program
    if (
        evidence.get_wrong_outputs()
        and not evidence.find_prints()
        and not any(result.outcome.output for result in evidence.results)
    ):
        match program.tree.body[-1:]:
            case [ast.Expr(value) as statement]:
                yield create_finding(
                    "return-for-print.no-print", statement, replace_node(value, t"print({value})")
                )
            case [ast.Assign([target]) as statement]:
                yield create_finding(
                    "return-for-print.no-print",
                    statement,
                    insert_after(statement, t"print({target})"),
                )
            case statements:
                yield create_finding("return-for-print.no-print", next(iter(statements), None))
