"""Compares the values of the student's expressions with those of a passing program."""

import ast
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hints.diagnosis.execution.executor import TestCase
from hints.diagnosis.execution.tracer import hash_value
from hints.diagnosis.search.profiling import CaseRun
from hints.diagnosis.search.source import get_header_nodes

TRUE_HASH, FALSE_HASH = hash_value("True"), hash_value("False")
NEGATED_BOOLEAN_HASHES = {TRUE_HASH: FALSE_HASH, FALSE_HASH: TRUE_HASH}
UNINFORMATIVE_VALUE_HASHES = {0, hash_value("None")}
MIN_OVERLAP = 0.3

Runs = Mapping[TestCase, CaseRun]


@dataclass(frozen=True)
class Agreement:
    """How a statement's values compare with the reference's in one run."""

    operands_agree: bool
    """Whether the variables that it reads hold values that the reference also computes."""
    results_agree: bool

    @property
    def is_departure(self) -> bool:
        return self.operands_agree and not self.results_agree


def compare_runs(run: CaseRun, reference: CaseRun) -> dict[ast.stmt, Agreement]:
    """Return how each statement of `run` agrees with `reference`, in order of first execution."""
    reference_values = {
        value for values in reference.values.values() for value in values
    } | UNINFORMATIVE_VALUE_HASHES
    reference_sequences = {tuple(values) for values in reference.values.values()}

    def matches_reference(values: list[int]) -> bool:
        if values[0] in NEGATED_BOOLEAN_HASHES:
            negated_values = tuple(NEGATED_BOOLEAN_HASHES.get(value, value) for value in values)
            return tuple(values) in reference_sequences or negated_values in reference_sequences
        return reference_values.issuperset(values)

    agreements = {}
    for statement in dict.fromkeys(run.path):
        nodes = [node for node in get_header_nodes(statement) if run.values.get(node)]
        name_nodes = [node for node in nodes if isinstance(node, ast.Name)]
        result_nodes = [node for node in nodes if not isinstance(node, ast.Name)]
        if nodes:
            agreements[statement] = Agreement(
                all(reference_values.issuperset(run.values[name_node]) for name_node in name_nodes),
                all(matches_reference(run.values[node]) for node in result_nodes),
            )
    return agreements


def find_equivalent_nodes(runs: Sequence[CaseRun], reference: Runs) -> set[ast.AST]:
    """Return the expressions that match a `reference` expression or its negation in all `runs`."""

    def get_signatures(case_runs: list[CaseRun]) -> dict[ast.AST, tuple[tuple[int, ...], ...]]:
        nodes = {node for run in case_runs for node in run.values}
        return {node: tuple(tuple(run.values.get(node, ())) for run in case_runs) for node in nodes}

    shared_runs = [run for run in runs if run.case in reference]
    reference_signatures = set(
        get_signatures([reference[run.case] for run in shared_runs]).values()
    )
    reference_signatures |= {
        tuple(
            tuple(NEGATED_BOOLEAN_HASHES.get(value, value) for value in values)
            for values in signature
        )
        for signature in reference_signatures
    }
    return {
        node
        for node, signature in get_signatures(shared_runs).items()
        if signature in reference_signatures
    }


def match_variables(runs: Sequence[CaseRun], reference: Runs) -> dict[str, str]:
    """Map each variable of `reference` to the variable with the most similar values in `runs`."""
    shared_runs = [run for run in runs if run.case in reference]
    student_values = _collect_variable_values(shared_runs)
    variable_mapping = {}
    for name, values in _collect_variable_values(
        [reference[run.case] for run in shared_runs]
    ).items():
        jaccard_scores = {
            student_name: len(values & student_hashes) / len(values | student_hashes)
            + 0.05 * (student_name.lower() == name.lower())
            for student_name, student_hashes in student_values.items()
        }
        best_name = max(jaccard_scores, key=jaccard_scores.__getitem__, default="")
        if jaccard_scores.get(best_name, 0) >= MIN_OVERLAP:
            variable_mapping[name] = best_name
    return variable_mapping


def _collect_variable_values(runs: Sequence[CaseRun]) -> dict[str, set[tuple[int, int]]]:
    values: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for index, run in enumerate(runs):
        parents = run.program.source.program.parents
        for node, hashes in run.values.items():
            match node, parents[node]:
                case (ast.Name(id=name), _) | (_, ast.Assign(targets=[ast.Name(id=name)])):
                    values[name].update((index, value) for value in hashes if value)
    return {name: value_set for name, value_set in values.items() if value_set}
