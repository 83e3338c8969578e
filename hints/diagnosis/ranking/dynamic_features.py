"""Features of a line that come from running the program and its variants."""

import ast
import math
from collections import Counter
from statistics import fmean

from hints.diagnosis.comparison import tokenize_code
from hints.diagnosis.execution.tracer import hash_value
from hints.diagnosis.ranking.candidates import Candidate
from hints.diagnosis.ranking.static_features import Features
from hints.diagnosis.search.edits import Edit
from hints.diagnosis.search.profiling import CaseRun
from hints.diagnosis.search.session import SearchResult
from hints.diagnosis.search.slicing import find_failure_point
from hints.diagnosis.search.source import get_header_nodes
from hints.diagnosis.search.value_alignment import FALSE_HASH, TRUE_HASH, find_equivalent_nodes

NO_COST, NO_DISTANCE = 6.0, 12
"""The feature values that stand for no repair, and for a line outside the slice."""
OPERATOR_GROUPS = {
    "text": ("spelling", "alignment", "string", "quotes", "print_format", "delete_print"),
    "operator": ("boundary", "comparison", "logic", "arithmetic", "callee", "precedence"),
    "offset": ("offset", "range", "number_step"),
    "constant": ("number", "items", "read_input", "boolean", "expression_to_constant"),
    "variable": (
        "variable",
        "exchange",
        "index",
        "target",
        "constant_to_variable",
        "expression_to_variable",
    ),
    "removal": ("delete", "drop_term", "drop_condition", "drop_argument", "unwrap"),
    "move": ("outdent", "indent", "hoist", "sink", "swap", "rejoin"),
    "addition": ("add_condition", "add_term", "wrap"),
    "insertion": ("add_guard", "add_update", "add_else", "add_transplant", "add_exit"),
    "rewrite": ("rewrite", "new_condition"),
}


class DynamicFeatures:
    def __init__(self, search: SearchResult, solution: str) -> None:
        self._solution_tokens = set(tokenize_code(solution))
        self._search, suite = search, search.suite
        self._detailed_runs = suite.detailed_runs
        self._failing_runs = [run for run in self._detailed_runs if run in suite.failing_runs]
        passing_runs = [run for run in self._detailed_runs if run in suite.passing_runs]
        self._equivalent_nodes = find_equivalent_nodes(self._detailed_runs, search.reference_runs)
        self._equivalent_passing_nodes = find_equivalent_nodes(passing_runs, search.reference_runs)
        self._failure_points = list(map(find_failure_point, self._failing_runs))
        self._answer_nodes = [_find_expected_value_nodes(run) for run in self._failing_runs]
        passing_run_divergences = {
            statement
            for is_failing, agreements in search.agreements
            for statement, agreement in agreements.items()
            if not is_failing and not agreement.results_agree
        }
        self._first_departures = [
            next(
                (
                    statement
                    for statement in agreements
                    if agreements[statement].is_departure
                    and statement not in passing_run_divergences
                ),
                None,
            )
            for is_failing, agreements in search.agreements
            if is_failing
        ]

    def extract_features(self, candidate: Candidate) -> dict[str, float]:
        features = dict(self._iter_coverage_features(candidate.statement))
        features.update(self._iter_value_features(candidate.statement))
        features.update(_iter_trial_features(candidate))
        features.update(self._iter_repair_features(candidate))
        return features

    def _iter_coverage_features(self, statement: ast.stmt) -> Features:
        suite = self._search.suite
        block = getattr(statement, "body", [statement])
        for prefix, node in (("", statement), ("body_", block[0])):
            failed_count = sum(node in run.covered_statements for run in suite.failing_runs)
            passed_count = sum(node in run.covered_statements for run in suite.passing_runs)
            yield f"{prefix}failing_coverage", failed_count / len(suite.failing_runs)
            yield (
                f"{prefix}passing_coverage",
                passed_count / len(suite.passing_runs) if suite.passing_runs else -1,
            )
            yield (
                f"{prefix}ochiai",
                failed_count
                / math.sqrt(len(suite.failing_runs) * (failed_count + passed_count) or 1),
            )
        parent = self._search.source.program.parents[statement]
        ends_if_without_else = (
            isinstance(parent, ast.If) and not parent.orelse and parent.body[-1] is statement
        )
        for label, runs in (("failing", suite.failing_runs), ("passing", suite.passing_runs)):
            skip_flags = [
                parent in run.covered_statements and statement not in run.covered_statements
                for run in runs
            ]
            yield (
                f"{label}_fall_through_rate",
                _get_rate(skip_flags if ends_if_without_else else []),
            )
        yield "failing_case_count", len(suite.failing_runs)
        yield "slice_distance", self._search.slice_distances.get(statement, NO_DISTANCE)
        yield (
            "failure_point_rate",
            _get_rate([failure_point is statement for failure_point in self._failure_points]),
        )

    def _iter_value_features(self, statement: ast.stmt) -> Features:
        for label, selects_failing in (("failing", True), ("passing", False)):
            agreements = [
                agreements_by_statement[statement]
                for is_failing, agreements_by_statement in self._search.agreements
                if is_failing == selects_failing and statement in agreements_by_statement
            ]
            yield (
                f"{label}_departure_rate",
                _get_rate([agreement.is_departure for agreement in agreements]),
            )
            yield (
                f"{label}_operand_agreement",
                _get_rate([agreement.operands_agree for agreement in agreements]),
            )
            yield (
                f"{label}_result_agreement",
                _get_rate([agreement.results_agree for agreement in agreements]),
            )
        yield (
            "first_departure_rate",
            _get_rate(
                [divergent_statement is statement for divergent_statement in self._first_departures]
            ),
        )
        nodes = [
            node
            for node in get_header_nodes(statement)
            if any(node in run.values for run in self._detailed_runs)
        ]
        yield "equivalence_rate", _get_rate([node in self._equivalent_nodes for node in nodes])
        yield "is_equivalent", _get_rate([node in self._equivalent_nodes for node in nodes[:1]])
        yield (
            "equivalent_only_when_passing",
            sum(
                node in self._equivalent_passing_nodes and node not in self._equivalent_nodes
                for node in nodes
            ),
        )
        yield (
            "holds_answer",
            _get_rate(
                [
                    not expected_value_nodes.isdisjoint(nodes)
                    for expected_value_nodes in self._answer_nodes
                ]
            ),
        )
        yield "program_holds_answer", _get_rate(list(map(bool, self._answer_nodes)))
        value_hash_sets = [
            {value for run in self._detailed_runs for value in run.values.get(node, ())}
            for node in nodes
        ]
        yield (
            "has_constant_condition",
            any(values in ({TRUE_HASH}, {FALSE_HASH}) for values in value_hash_sets),
        )

    def _iter_repair_features(self, candidate: Candidate) -> Features:
        evaluations = [repair.evaluation for repair in candidate.repairs]
        for name in ("complete", "general"):
            costs = [
                evaluation.cost for evaluation in evaluations if getattr(evaluation, f"is_{name}")
            ]
            yield f"{name}_cost", min(costs, default=NO_COST)
            yield f"{name}_count", len(costs)
        for repair in candidate.repairs[:1]:
            evaluation, edit = repair.evaluation, repair.edit
            yield "repair_fixed_rate", evaluation.fixed_count / evaluation.failing_count
            yield "repair_fixed_count", evaluation.fixed_count
            yield "repair_broken_count", evaluation.broken_count
            yield "repair_generated_failures", evaluation.generated_failure_count
            yield "repair_edit_count", len(evaluation.edits)
            yield "repair_edit_index", evaluation.edits.index(edit)
            yield "repair_edit_cost", edit.cost
            old_tokens, new_tokens = (
                Counter(tokenize_code(text)) for text in self._get_changed_texts(edit)
            )
            yield "repair_added_tokens", (new_tokens - old_tokens).total()
            yield "repair_removed_tokens", (old_tokens - new_tokens).total()
            solution_tokens = self._solution_tokens
            yield (
                "repair_solution_gain",
                sum(
                    sign * (1 if token in solution_tokens else -1)
                    for sign, tokens in (
                        (1, new_tokens - old_tokens),
                        (-1, old_tokens - new_tokens),
                    )
                    for token in tokens
                    if token not in self._search.source.program.bindings
                ),
            )
            for group, operators in OPERATOR_GROUPS.items():
                yield f"repairs_{group}", edit.operator in operators
        yield (
            "repair_score",
            max(
                (
                    (evaluation.fixed_count - evaluation.broken_count) / evaluation.failing_count
                    + evaluation.is_complete / 2
                    + evaluation.is_general / 2
                    - evaluation.cost / len(evaluation.edits) / 2
                    - len(evaluation.edits) / 5
                    + 1.5
                    for evaluation in evaluations
                ),
                default=0,
            ),
        )

    def _get_changed_texts(self, edit: Edit) -> tuple[str, str]:
        text = self._search.source.text
        old_text = " ".join(text[start:end] for start, end, _ in edit.patches)
        return old_text, " ".join(code for _, _, code in edit.patches)


def _iter_trial_features(candidate: Candidate) -> Features:
    """Yield the mutation-based fault localization features of `candidate`, from its trials."""
    trials = candidate.trials
    fixing_trials = [trial for trial in trials if trial.fixed_probes]
    safe_fixing_trials = [trial for trial in fixing_trials if not trial.breaks_guard]
    yield "trial_count", len(trials)
    for feature_prefix, selected_trials in (
        ("fixing", fixing_trials),
        ("harmless", safe_fixing_trials),
    ):
        yield f"{feature_prefix}_rate", len(selected_trials) / (len(trials) + 3)
        yield (
            f"{feature_prefix}_cost",
            min((trial.edit.cost for trial in selected_trials), default=NO_COST),
        )
        yield (
            f"{feature_prefix}_probe_union",
            len({probe_index for trial in selected_trials for probe_index in trial.fixed_probes}),
        )
        yield (
            f"{feature_prefix}_probe_max",
            max((len(trial.fixed_probes) for trial in selected_trials), default=0),
        )
    safe_trials = [trial for trial in trials if not trial.breaks_guard]
    yield "similarity_gain", max((trial.similarity_gain for trial in safe_trials), default=0)
    yield "neutral_rate", _get_rate([trial.is_neutral for trial in trials])
    yield "breaking_rate", _get_rate([trial.breaks_guard for trial in trials])
    yield "error_removal_rate", _get_rate([trial.removes_error for trial in trials])


def _find_expected_value_nodes(run: CaseRun) -> set[ast.AST]:
    """Return the expressions that evaluated to the expected result in `run`."""
    expected_hash = hash_value(run.case.expected.strip())
    return {node for node, value_hashes in run.values.items() if expected_hash in value_hashes}


def _get_rate(flags: list[bool]) -> float:
    """Return the fraction of `flags` that are true, or -1 if `flags` is empty."""
    return fmean(flags) if flags else -1
