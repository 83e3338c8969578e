"""Verifies edits in the sandbox: all edits on a few cases, then the best edits on every case."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hints.diagnosis.execution.checking import encode_expected, is_correct, measure_similarity
from hints.diagnosis.execution.executor import Executor, Patch, TestCase
from hints.diagnosis.execution.harness import Result
from hints.diagnosis.observations import VerifiedRepair
from hints.diagnosis.search.edits import Edit
from hints.diagnosis.search.suite import Suite

PROBE_COUNT, GUARD_COUNT = 3, 6
MAX_EVALUATED_EDITS, MAX_EVALUATED_EDITS_PER_LINE, MAX_IMPROVING_EDITS = 12, 3, 2
MIN_BUDGET_PER_EDIT = 100
FINAL_BUDGET = 90_000


@dataclass(frozen=True, slots=True)
class Trial:
    """The effect of one edit on a few failing cases (probes) and passing cases (guards)."""

    edit: Edit
    fixed_probes: frozenset[int]
    breaks_guard: bool
    similarity_gain: float
    """The mean increase in the similarity of the probes' results to the expected results."""
    removes_error: bool
    is_neutral: bool
    """Whether the results were unchanged."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The results of `edits`, applied together, on every case. Counts are of authored cases."""

    edits: tuple[Edit, ...]
    results: dict[TestCase, Result]
    passed: frozenset[TestCase]
    fixed_count: int
    failing_count: int
    broken_count: int
    generated_failure_count: int
    similarity_gain: float

    @property
    def cost(self) -> float:
        return sum(edit.cost for edit in self.edits)

    @property
    def is_complete(self) -> bool:
        return self.fixed_count == self.failing_count and not self.broken_count

    @property
    def is_general(self) -> bool:
        """Whether the edits also pass the generated cases, and so are unlikely to be overfitted."""
        return self.is_complete and not self.generated_failure_count

    @property
    def patches(self) -> list[Patch]:
        return [patch for edit in self.edits for patch in edit.patches]

    def to_verified_repair(self, first_edit: Edit) -> VerifiedRepair:
        edits = (first_edit, *(edit for edit in self.edits if edit is not first_edit))
        applied_edits = tuple(edit.to_applied_edit() for edit in edits)
        return VerifiedRepair(applied_edits, self.fixed_count, self.failing_count, self.is_general)


class Verifier:
    def __init__(self, source: str, suite: Suite, executor: Executor, comparison: str) -> None:
        self._source, self._executor, self._comparison = source, executor, comparison
        # A variant's step limit is proportional to the step count of the student's program.
        self._limited_cases = {
            run.case: replace(
                run.case, step_limit=min(4 * run.profile.step_count + 300, run.case.step_limit)
            )
            for run in suite.failing_runs + suite.passing_runs
        }
        self._failing_cases = [run.case for run in suite.failing_runs if not run.case.is_generated]
        self._expected_texts = {
            case: encode_expected(case.expected, case.is_call) for case in self._limited_cases
        }
        self._scores: dict[tuple[int, Result], float] = {}
        results = {run.case: run.profile.result for run in suite.failing_runs + suite.passing_runs}
        self._original_results = results
        self.original = self._create_evaluation((), results)
        self.trials: list[Trial] = []
        """The trials of single edits to the original program."""
        self.evaluations: list[Evaluation] = []

    def try_edits(self, edits: Sequence[Edit], base: Evaluation, budget: int) -> int:
        """Try `edits` in order on top of `base`. Return how many were tried within `budget`."""
        edits = edits[: budget // MIN_BUDGET_PER_EDIT]
        probe_cases = _select_diverse_cases(
            [case for case in base.results if case not in base.passed], PROBE_COUNT
        )
        regression_cases = _select_diverse_cases(
            [case for case in base.results if case in base.passed], GUARD_COUNT
        )
        results_per_edit = self._executor.run_variants(
            self._source,
            [edit.patches for edit in edits],
            [self._limited_cases[case] for case in probe_cases + regression_cases],
            base=base.patches,
            probe_count=len(probe_cases),
            budget=budget,
        )
        create_trial = self._prepare_trials(base, probe_cases, regression_cases)
        trials = [
            create_trial(edit, edit_results)
            for edit, edit_results in zip(edits, results_per_edit, strict=False)
            if edit_results
        ]
        if not base.edits:
            self.trials += trials
        self._evaluate_edits(_select_best_edits(trials), base)
        return len(results_per_edit)

    def _prepare_trials(
        self, base: Evaluation, probe_cases: list[TestCase], regression_cases: list[TestCase]
    ) -> Callable[[Edit, list[Result]], Trial]:
        base_results = [base.results[case] for case in probe_cases]
        base_scores = list(map(self._score_result, probe_cases, base_results, strict=True))

        def create_trial(edit: Edit, edit_results: list[Result]) -> Trial:
            scores = list(
                map(self._score_result, probe_cases + regression_cases, edit_results, strict=False)
            )
            probe_scores = scores[: len(probe_cases)]
            return Trial(
                edit,
                frozenset(index for index, score in enumerate(probe_scores) if score == 1),
                breaks_guard=any(score < 1 for score in scores[len(probe_cases) :]),
                similarity_gain=(sum(probe_scores) - sum(base_scores)) / len(probe_cases),
                removes_error=base_results[0][0] in ("error", "timeout")
                and edit_results[0] != base_results[0],
                is_neutral=edit_results == base_results,
            )

        return create_trial

    def _evaluate_edits(self, edits: list[Edit], base: Evaluation) -> None:
        cases = list(self._limited_cases)
        results_per_edit = self._executor.run_variants(
            self._source,
            [edit.patches for edit in edits],
            list(self._limited_cases.values()),
            base=base.patches,
            budget=FINAL_BUDGET,
        )
        for edit, edit_results in zip(edits, results_per_edit, strict=False):
            if len(edit_results) == len(cases):
                results = dict(zip(cases, edit_results, strict=True))
                self.evaluations.append(self._create_evaluation((*base.edits, edit), results))

    def _create_evaluation(
        self, edits: tuple[Edit, ...], results: dict[TestCase, Result]
    ) -> Evaluation:
        scores = {case: self._score_result(case, result) for case, result in results.items()}
        failed_cases = [case for case, score in scores.items() if score < 1]
        authored_failure_count = sum(not case.is_generated for case in failed_cases)
        fixed_count = sum(scores[case] == 1 for case in self._failing_cases)
        gain = sum(
            scores[case] - self._score_result(case, self._original_results[case])
            for case in self._failing_cases
        )
        return Evaluation(
            edits,
            results,
            frozenset(results).difference(failed_cases),
            fixed_count,
            failing_count=len(self._failing_cases),
            broken_count=authored_failure_count - (len(self._failing_cases) - fixed_count),
            generated_failure_count=len(failed_cases) - authored_failure_count,
            similarity_gain=gain / len(self._failing_cases),
        )

    def _score_result(self, case: TestCase, result: Result) -> float:
        """Return 1 if `result` passes `case`, or else its similarity to the expected result."""
        key = (id(case), result)
        if (score := self._scores.get(key)) is None:
            is_passed = is_correct(result, case.expected, self._comparison)
            score = 1 if is_passed else measure_similarity(result, self._expected_texts[case])
            self._scores[key] = score
        return score


def _select_diverse_cases(cases: list[TestCase], max_count: int) -> list[TestCase]:
    """Return up to `max_count` of `cases`, preferring authored cases and distinct answers."""
    occurrence_counts: Counter[str] = Counter()
    ranks = {}
    for case in cases:
        occurrence_counts[case.expected] += 1
        ranks[case] = (case.is_generated, occurrence_counts[case.expected])
    return sorted(cases, key=ranks.__getitem__)[:max_count]


def _select_best_edits(trials: list[Trial]) -> list[Edit]:
    safe_trials = [trial for trial in trials if not trial.breaks_guard]
    fixing_trials = [trial for trial in safe_trials if trial.fixed_probes]
    fixing_trials.sort(key=lambda trial: (-len(trial.fixed_probes), trial.edit.cost))
    line_counts: Counter[int] = Counter()
    ranks = {}
    for index, trial in enumerate(fixing_trials):
        line_counts[trial.edit.line] += 1
        excess_count = max(line_counts[trial.edit.line] - MAX_EVALUATED_EDITS_PER_LINE, 0)
        ranks[index] = (-len(trial.fixed_probes), excess_count)
    ranked_edits = [fixing_trials[index].edit for index in sorted(ranks, key=ranks.__getitem__)]
    improving_trials = [
        trial for trial in safe_trials if trial.similarity_gain > 0 and not trial.fixed_probes
    ]
    improving_trials.sort(key=lambda trial: trial.edit.cost / 3 - trial.similarity_gain)
    rule_edits = [
        trial.edit
        for trial in trials
        if trial.edit.operator == "rule"
        and (trial.fixed_probes or trial.removes_error or trial.similarity_gain > 0)
    ]
    edits = (
        rule_edits
        + ranked_edits[:MAX_EVALUATED_EDITS]
        + [trial.edit for trial in improving_trials[:MAX_IMPROVING_EDITS]]
    )
    return list(dict.fromkeys(edits))
