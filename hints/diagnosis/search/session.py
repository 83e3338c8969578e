"""Runs the whole sandboxed analysis of one program, and holds its results."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from hints.diagnosis.comparison import find_nearest_source, get_tested_root, match_variables_by_role
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.execution.executor import Executor
from hints.diagnosis.findings import Finding
from hints.diagnosis.search.context import MutationContext
from hints.diagnosis.search.edits import Edit, convert_rule_repair
from hints.diagnosis.search.profiling import (
    merge_types,
    probe_program,
    probe_reference,
    profile_reference,
)
from hints.diagnosis.search.repair import RepairSearch
from hints.diagnosis.search.slicing import compute_slice
from hints.diagnosis.search.source import NormalizedSource
from hints.diagnosis.search.suite import Suite, build_suite
from hints.diagnosis.search.transplants import Donor
from hints.diagnosis.search.value_alignment import Agreement, Runs, compare_runs, match_variables
from hints.diagnosis.search.verification import Evaluation, Trial, Verifier

MAX_RULE_REPAIRS = 40
UNEXECUTED_PENALTY, UNSLICED_PENALTY, SUSPICION_DISCOUNT = 1.0, 0.3, 0.2


@dataclass(frozen=True)
class SearchResult:
    source: NormalizedSource
    suite: Suite
    reference_runs: Runs
    """The runs of the solution or, if there is none, of the nearest passing program."""
    agreements: list[tuple[bool, dict[ast.stmt, Agreement]]]
    """For each detailed run, whether it failed and how its statements agree with the reference."""
    slice_distances: dict[ast.stmt, int]
    rule_edits: list[list[Edit]]
    """The repairs of each finding, in the findings' order."""
    trials: list[Trial]
    evaluations: list[Evaluation]


def search_program(
    evidence: Evidence, findings: Sequence[Finding], executor: Executor, classmates: Sequence[str]
) -> SearchResult | None:
    """Search for repairs of the program in `evidence`, starting with those of `findings`.

    Return None if the program is too long, or if the harness reproduces no failure.
    """
    program = probe_program(evidence.program)
    suite = build_suite(evidence, program, executor, classmates) if program else None
    if not (program and suite and any(not run.case.is_generated for run in suite.failing_runs)):
        return None
    source, detailed_runs = program.source, suite.detailed_runs
    references = _profile_references(evidence, suite, executor, classmates)
    reference_runs = references[0][1] if references else {}
    agreements = [
        (run in suite.failing_runs, compare_runs(run, reference_runs[run.case]))
        for run in detailed_runs
        if run.case in reference_runs
    ]
    slice_distances: dict[ast.stmt, int] = {}
    for run in suite.failing_runs[:2]:
        for statement, distance in compute_slice(evidence.program, run).items():
            slice_distances[statement] = min(distance, slice_distances.get(statement, distance))

    covered_statements = {
        statement
        for run in suite.failing_runs + suite.passing_runs
        for statement in run.covered_statements
    }
    public_cases = [
        run.case for run in suite.failing_runs + suite.passing_runs if run.case.is_public
    ]
    context = MutationContext(
        evidence, source, merge_types(detailed_runs), public_cases, covered_statements
    )
    verifier = Verifier(source.text, suite, executor, evidence.question.spec.comparison)
    rule_edits = _convert_repairs(evidence, source, findings)
    finding_lines = {finding.line for finding in findings}
    penalties = {
        statement: UNEXECUTED_PENALTY
        * (not any(statement in run.covered_statements for run in suite.failing_runs))
        + UNSLICED_PENALTY * (statement not in slice_distances)
        - SUSPICION_DISCOUNT * (statement.lineno in finding_lines)
        - SUSPICION_DISCOUNT * _is_divergence_point(statement, agreements)
        for statement in context.statements
    }
    search = RepairSearch(context, verifier, [donor for donor, _ in references], penalties)
    search.find_repairs([edit for edits in rule_edits for edit in edits][:MAX_RULE_REPAIRS])
    return SearchResult(
        source,
        suite,
        reference_runs,
        agreements,
        slice_distances,
        rule_edits,
        verifier.trials,
        verifier.evaluations,
    )


def _profile_references(
    evidence: Evidence, suite: Suite, executor: Executor, passing_sources: Sequence[str]
) -> list[tuple[Donor, Runs]]:
    references: list[tuple[Donor, Runs]] = []
    cases, prelude = [run.case for run in suite.detailed_runs], evidence.question.spec.prelude
    nearest_source = find_nearest_source(evidence, passing_sources) if passing_sources else None
    for reference_source in dict.fromkeys(
        filter(None, (evidence.question.solution, nearest_source))
    ):
        if reference := probe_reference(reference_source):
            program = reference.source.program
            runs = profile_reference(executor, reference, prelude, cases)
            variable_mapping = match_variables_by_role(evidence, program) | match_variables(
                suite.detailed_runs, runs
            )
            types = merge_types(list(runs.values()))
            donor = Donor(
                reference.source, get_tested_root(evidence, program), types, variable_mapping
            )
            references.append((donor, runs))
    return references


def _convert_repairs(
    evidence: Evidence, source: NormalizedSource, findings: Sequence[Finding]
) -> list[list[Edit]]:
    """Return the edits for each of `findings`, except those that contain a hidden case's answer."""
    sample_expected_strings = [
        case.expected for case in evidence.question.spec.cases if case.is_sample
    ]
    public_text = "\n".join(
        [source.text, evidence.question.solution.replace('"', "'"), *sample_expected_strings]
    )
    expected_reprs = [repr(result.expected) for result in evidence.results if result.case.is_call]
    hidden_expected_reprs = [
        expected_repr
        for expected_repr in expected_reprs
        if len(expected_repr) > 2 and expected_repr not in public_text
    ]

    def convert_finding(finding: Finding) -> list[Edit]:
        edits = (
            convert_rule_repair(source, repair, finding.line or 0) for repair in finding.repairs
        )
        return [
            edit
            for edit in edits
            if edit
            and not any(
                hidden_expected_repr in code
                for hidden_expected_repr in hidden_expected_reprs
                for *_, code in edit.patches
            )
        ]

    return list(map(convert_finding, findings))


def _is_divergence_point(
    statement: ast.stmt, agreements: list[tuple[bool, dict[ast.stmt, Agreement]]]
) -> bool:
    return any(
        is_failing
        and statement in agreements_by_statement
        and agreements_by_statement[statement].is_departure
        for is_failing, agreements_by_statement in agreements
    )
