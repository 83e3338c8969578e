"""Chooses a public failing input, and traces the student's program and its repair on it."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from hints.diagnosis.execution.checking import is_correct
from hints.diagnosis.execution.executor import Executor, Patch, TestCase, TraceReport
from hints.diagnosis.execution.tracer import PROBE_NAME
from hints.diagnosis.generation.generator import measure_input_size
from hints.diagnosis.observations import Divergence, Example, Step, Trace
from hints.diagnosis.ranking.candidates import LineRepair
from hints.diagnosis.search.profiling import CaseRun
from hints.diagnosis.search.session import SearchResult
from hints.diagnosis.search.source import NormalizedSource, get_header_nodes

CONFIRMATION_STEP_LIMIT = 100_000
"""A generated input counts as a timeout only if the program exceeds this many steps on it."""
MAX_ATTEMPTS = 2
SAMPLE_SIZE_ALLOWANCE = 4
"""A sample is certainly legal, so it wins against a generated input this much smaller."""
EMPTY_VALUE, EMPTY_VALUE_PENALTY = re.compile(r"[(, ](\[]|\(\)|\{}|'')"), 6
"""An empty argument skips most of a program, so it shows little unless nothing else fails."""


def build_example(
    search: SearchResult,
    executor: Executor,
    comparison: str,
    statement: ast.stmt | None,
    repair: LineRepair | None,
) -> Example | None:
    """Trace the program and `repair` on the best public failing input, or return None.

    The student's process receives only the student's program and the public input.
    """
    source = search.source
    header_nodes = set(get_header_nodes(statement)) if statement else set()
    edited_node = repair.edit.node if repair else None
    nodes = [
        node
        for node in source.expressions
        if node is edited_node or (node in header_nodes and not isinstance(node, ast.Constant))
    ]
    text = source.apply_patches(source.create_probes(nodes))
    for run in _rank_public_failures(search, statement, repair)[:MAX_ATTEMPTS]:
        is_unconfirmed = run.case.is_generated and run.profile.result[0] == "timeout"
        case = replace(run.case, step_limit=CONFIRMATION_STEP_LIMIT) if is_unconfirmed else run.case
        report = executor.trace_case(text, case)
        if not report or is_correct(report.result, case.expected, comparison):
            continue
        trace = _convert_report(report, source.statements, nodes, edited_node)
        example = Example(case.input, case.expected, case.is_call, not case.is_generated, trace)
        if repair and run.case in repair.evaluation.passed:
            step_end_indexes = [step.end for step in report.steps]
            return _add_repaired_trace(example, step_end_indexes, source, executor, case, repair)
        return example
    return None


def _rank_public_failures(
    search: SearchResult, statement: ast.stmt | None, repair: LineRepair | None
) -> list[CaseRun]:
    # A replacement or a deletion is only illustrated by an input that executes it.
    needs_coverage = not repair or repair.edit.kind in ("replace", "delete")

    def get_rank(run: CaseRun) -> tuple[bool, bool, bool, int, int]:
        size, length, _ = measure_input_size(run.case.input)
        return (
            bool(repair) and run.case not in (repair.evaluation.passed if repair else ()),
            not statement
            or search.source.statements.get(run.profile.error_line or 0) is not statement,
            needs_coverage and statement not in run.covered_statements,
            size
            + SAMPLE_SIZE_ALLOWANCE * run.case.is_generated
            + EMPTY_VALUE_PENALTY * bool(EMPTY_VALUE.search(run.case.input)),
            length,
        )

    return sorted((run for run in search.suite.failing_runs if run.case.is_public), key=get_rank)


def _add_repaired_trace(
    example: Example,
    step_end_indexes: list[int],
    source: NormalizedSource,
    executor: Executor,
    case: TestCase,
    repair: LineRepair,
) -> Example:
    edit = repair.edit
    patches: list[Patch] = repair.evaluation.patches
    if edit.node in source.expressions:
        span = source.spans[edit.node]
        patches = [
            (
                start,
                end,
                f"({PROBE_NAME}(0, {code}))" if (start, end) == span and code[:1] == "(" else code,
            )
            for start, end, code in patches
        ]
    report = executor.trace_case(source.apply_patches(patches), case)
    if not report:
        return example
    statements = source.map_patched_lines(patches)
    repaired_trace = _convert_report(report, statements, [edit.node], edit.node, edit.line)
    original_flags = [step.line in statements for step in report.steps]
    aligned_steps = [
        step
        for step, is_original in zip(repaired_trace.steps, original_flags, strict=False)
        if is_original
    ]
    divergence = _find_divergence(example.trace, step_end_indexes, aligned_steps)
    return replace(
        example, repaired_trace=replace(repaired_trace, evaluations=()), divergence=divergence
    )


def _convert_report(
    report: TraceReport,
    statements: Mapping[int, ast.stmt],
    nodes: Sequence[ast.AST],
    edited_node: ast.AST | None,
    inserted_line: int = 0,
) -> Trace:
    """Convert `report` to a `Trace`. Inserted statements get the line `inserted_line`."""
    source_lines_by_line = {line: statement.lineno for line, statement in statements.items()}
    states = {index: dict(state) for index, state in enumerate(report.states)}
    steps = tuple(
        Step(
            source_lines_by_line.get(step.line, inserted_line),
            step.function,
            states.get(step.before, {}),
            states.get(step.after, {}),
            step.output,
            step.returned,
        )
        for step in report.steps
    )
    evaluations = tuple(
        (nodes[index], text) for index, text in report.evaluations if 0 <= index < len(nodes)
    )
    status, text = report.result
    return Trace(
        steps,
        report.text,
        error={"error": text, "timeout": "timeout"}.get(status, ""),
        error_line=source_lines_by_line.get(report.error_line or 0),
        is_truncated=report.is_truncated,
        node_values=tuple(text for node, text in evaluations if node is edited_node),
        evaluations=evaluations,
    )


def _find_divergence(
    trace: Trace, step_end_indexes: Sequence[int], repaired_steps: Sequence[Step]
) -> Divergence | None:
    """Return the first difference between `trace` and `repaired_steps`, in order of completion.

    `step_end_indexes` holds the `StepReport.end` of each step of `trace`.
    """
    steps = trace.steps
    pairs = list(
        takewhile(
            lambda pair: pair[0].line == pair[1].line, zip(steps, repaired_steps, strict=False)
        )
    )
    if not pairs:
        return None

    def count_occurrences(index: int) -> int:
        return sum(step.line == steps[index].line for step in steps[: index + 1])

    is_crash_shared = bool(trace.error) and len(pairs) == len(steps) and not trace.is_truncated
    finished_indexes = [
        index
        for index in range(len(pairs))
        if step_end_indexes[index] <= len(pairs) - is_crash_shared
    ]
    for index in sorted(finished_indexes, key=lambda index: (step_end_indexes[index], -index)):
        step, repaired_step = pairs[index]
        create_divergence = partial(Divergence, step=step, occurrence=count_occurrences(index))
        for name in {**step.after, **repaired_step.after}:
            if (actual := step.after.get(name)) != repaired_step.after.get(name):
                return create_divergence(
                    "variable", variable=name, actual=actual, repaired=repaired_step.after.get(name)
                )
        if step.output != repaired_step.output:
            return create_divergence("output", actual=step.output, repaired=repaired_step.output)
        if step.returned != repaired_step.returned:
            return create_divergence(
                "return", actual=step.returned, repaired=repaired_step.returned
            )
    last_index = len(pairs) - 1
    if is_crash_shared:
        return Divergence(
            "error", steps[last_index], count_occurrences(last_index), actual=trace.error
        )
    if len(pairs) == len(steps) and (trace.is_truncated or len(steps) == len(repaired_steps)):
        return None
    return Divergence("branch", steps[last_index], count_occurrences(last_index))
