"""Files, standard input and exceptions."""

import ast

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.evidence import LIMITS, Evidence
from hints.diagnosis.program import LOOPS, find_nodes, get_names
from hints.diagnosis.repairs import replace_node
from hints.diagnosis.rules.registry import Findings, register_detector
from hints.diagnosis.type_inference import infer_type


@register_detector
def detect_excess_input(evidence: Evidence) -> Findings:
    program = evidence.program
    for crash in evidence.iter_crashes("EOFError"):
        for call in (
            program.find_on_line(crash.line, ast.Call)[:1] if not crash.result.case.is_call else ()
        ):
            if loop := program.find_enclosing(call, *LOOPS):
                topic = "while-loops" if isinstance(loop, ast.While) else "range"
                yield create_finding(
                    "too-much-input.loop", loop, topics=[topic], crash_line=crash.line
                )
            else:
                yield create_finding("too-much-input.line", crash.line)


@register_detector
def detect_unread_input(evidence: Evidence) -> Findings:
    tree = evidence.program.tree
    expected_outputs = {result.expected for result in evidence.results if not result.case.is_call}
    reads_input = get_names(tree) & {"input", "open", "sys", "stdin", "fileinput", "os"}
    if evidence.get_wrong_outputs() and len(expected_outputs) > 1 and not reads_input:
        literal_assignments = [
            statement
            for statement in evidence.find_nodes(ast.Assign)
            if isinstance(statement.value, ast.Constant)
        ]
        repair = tuple(
            edit
            for statement in literal_assignments
            for edit in replace_node(
                statement.value, t"{infer_type(evidence, statement.value)}(input())"
            )
        )
        nodes: list[ast.AST] = [*literal_assignments, *evidence.find_prints()]
        yield create_finding("input-never-read.constant", next(iter(nodes), None), repair)


@register_detector
def detect_file_misuse(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes("FileNotFoundError", "PermissionError"):
        yield create_finding("file-misused.not-found", crash.line)
    for crash in evidence.iter_crashes(pattern="closed file"):
        yield create_finding("file-misused.closed", crash.line)
    for crash in evidence.iter_crashes(pattern="^not (writable|readable)"):
        yield create_finding("file-misused.mode", crash.line)
    for crash in evidence.iter_crashes(pattern=r"^write\(\) argument|TextIOWrapper"):
        yield create_finding("file-misused.type", crash.line)
    if any("TextIOWrapper" in actual for _, actual in evidence.get_wrong_outputs()):
        yield create_finding("file-not-read.printed", evidence.find_sole_result_node())


@register_detector
def detect_uncaught_exception(evidence: Evidence) -> Findings:
    """Yield a finding for an exception that the solution catches, if other cases pass."""
    if not (evidence.solution and evidence.passes):
        return
    caught_types = [
        handler.type for handler in find_nodes(evidence.solution.tree, ast.ExceptHandler)
    ]
    for crash in evidence.iter_crashes():
        if crash.type in LIMITS or not any(
            node is None or crash.type in get_names(node) for node in caught_types
        ):
            continue
        for try_statement in evidence.find_nodes(ast.Try):
            for handler in try_statement.handlers[:1]:
                if handler.type and try_statement.lineno < (crash.line or 0) < handler.lineno:
                    repair = replace_node(handler.type, t"Exception")
                    yield create_finding(
                        "uncaught-exception.handler",
                        handler,
                        repair,
                        crash_line=crash.line,
                        code=handler.type,
                    )
                    return
        yield create_finding("uncaught-exception.unguarded", crash.line)


@register_detector
def detect_unexplained_crash(evidence: Evidence) -> Findings:
    for crash in evidence.iter_crashes():
        if crash.line and crash.type not in LIMITS:
            yield create_finding("crash.line", crash.line)
