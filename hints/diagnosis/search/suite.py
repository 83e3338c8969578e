"""Selects the author's and generated cases to search with, and runs the student's program."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.execution.checking import is_correct
from hints.diagnosis.execution.executor import Executor, TestCase
from hints.diagnosis.generation.generator import measure_input_size
from hints.diagnosis.generation.oracle import Oracle
from hints.diagnosis.search.profiling import CaseRun, ProbedProgram

MAX_CASE_LENGTH = 4_000
MAX_FAILING_CASES, MAX_PASSING_CASES = 12, 12
DETAILED_FAILING_COUNT, DETAILED_PASSING_COUNT = 4, 3
MAX_GENERATED_FAILING, MAX_GENERATED_PASSING = 12, 20
STEP_LIMIT, LOOPING_STEP_LIMIT = 20_000, 1_500
LARGE_NUMBER = re.compile(r"\d{3}|[2-9]\d")
"""With a number of 20 or more, a correct program may exceed the step limit."""
MAX_SHRINK_ROUNDS, MIN_FAILING_COUNT = 2, 6
SMALL_INPUT_SIZE = 12
"""A failing input of at most this size, by `measure_input_size`, is not shrunk further."""


@dataclass(frozen=True)
class Suite:
    """The student's runs. In each list the author's cases come first, and then the smallest."""

    failing_runs: list[CaseRun]
    passing_runs: list[CaseRun]

    @property
    def detailed_runs(self) -> list[CaseRun]:
        """The runs that recorded values."""
        return [run for run in self.failing_runs + self.passing_runs if run.profile.lines]


def build_suite(
    evidence: Evidence, program: ProbedProgram, executor: Executor, classmates: Sequence[str]
) -> Suite:
    failing_cases, passing_cases = (
        sorted(
            (
                TestCase(case.given, case.expected, case.is_call, case.is_sample, False, STEP_LIMIT)
                for case in (result.case for result in results)
                if len(case.given) + len(case.expected) < MAX_CASE_LENGTH
            ),
            key=lambda case: measure_input_size(case.input),
        )
        for results in (evidence.failures, evidence.passes)
    )
    if not failing_cases + passing_cases:
        return Suite([], [])
    oracle = Oracle(evidence.question, failing_cases + passing_cases, executor, classmates)
    runner = _Runner(evidence, program, executor)
    # Samples are exempt from `MAX_FAILING_CASES`, because they can be the counterexample.
    failing_cases = [
        replace(case, step_limit=LOOPING_STEP_LIMIT) if evidence.exceeded_limit else case
        for index, case in enumerate(failing_cases)
        if index < MAX_FAILING_CASES or case.is_public
    ]
    detailed_cases = failing_cases[:DETAILED_FAILING_COUNT] + passing_cases[:DETAILED_PASSING_COUNT]
    remaining_cases = (
        failing_cases[DETAILED_FAILING_COUNT:]
        + passing_cases[DETAILED_PASSING_COUNT:MAX_PASSING_CASES]
    )
    pool = oracle.get_pool()[: 12 if evidence.exceeded_limit else None]
    runner.run_cases(
        detailed_cases + pool + remaining_cases, len(detailed_cases), set(failing_cases)
    )
    for _ in range(MAX_SHRINK_ROUNDS):
        public_failures = [run.case for run in runner.failing_runs if run.case.is_public]
        sorted_cases = sorted(
            public_failures or failing_cases, key=lambda case: measure_input_size(case.input)
        )
        is_small = (
            public_failures and measure_input_size(sorted_cases[0].input)[0] <= SMALL_INPUT_SIZE
        )
        # A repair that fixes only one or two cases may be coincidental, so generate more cases.
        if is_small and len(runner.failing_runs) >= MIN_FAILING_COUNT:
            break
        failing_count = len(runner.failing_runs)
        runner.run_cases(
            oracle.generate_neighbours(list(dict.fromkeys(sorted_cases[:2] + failing_cases[:2])))
        )
        if is_small or len(runner.failing_runs) == failing_count:
            break
    return Suite(
        _limit_generated_runs(runner.failing_runs, MAX_GENERATED_FAILING),
        _limit_generated_runs(runner.passing_runs, MAX_GENERATED_PASSING),
    )


class _Runner:
    def __init__(self, evidence: Evidence, program: ProbedProgram, executor: Executor) -> None:
        self._evidence, self._program, self._executor = evidence, program, executor
        self._seen_cases: set[TestCase] = set()
        self.failing_runs: list[CaseRun] = []
        self.passing_runs: list[CaseRun] = []

    def run_cases(
        self,
        cases: list[TestCase],
        detailed_count: int = 0,
        failing_cases: set[TestCase] | None = None,
    ) -> None:
        """Run and classify the new `cases`, recording values for the first `detailed_count`."""
        cases = [case for case in cases if case not in self._seen_cases]
        self._seen_cases.update(cases)
        record_value_flags = [index < detailed_count for index in range(len(cases))]
        profiles = self._executor.profile_cases(self._program.text, cases, record_value_flags)
        comparison = self._evidence.question.spec.comparison
        for case, profile in zip(cases, profiles, strict=False):
            is_failed = not is_correct(profile.result, case.expected, comparison)
            is_timeout = profile.result[0] == "timeout"
            # Skip a case on which the harness and the judge disagree, or that is only slow.
            if not case.is_generated and is_failed != (case in (failing_cases or ())):
                continue
            is_infinite_loop = self._evidence.exceeded_limit and not (
                case.is_generated and LARGE_NUMBER.search(case.input)
            )
            if not is_timeout or is_infinite_loop:
                (self.failing_runs if is_failed else self.passing_runs).append(
                    CaseRun(self._program, case, profile)
                )


def _limit_generated_runs(runs: list[CaseRun], max_count: int) -> list[CaseRun]:
    """Return `runs` with at most `max_count` generated cases: the smallest, and evenly spaced
    others.
    """
    runs = sorted(runs, key=lambda run: (run.case.is_generated, measure_input_size(run.case.input)))
    generated_runs, half_count = [run for run in runs if run.case.is_generated], max_count // 2
    larger_runs = generated_runs[half_count:]
    authored_runs = [run for run in runs if not run.case.is_generated]
    return (
        authored_runs
        + generated_runs[:half_count]
        + larger_runs[:: (len(larger_runs) - 1) // half_count + 1 or 1]
    )
