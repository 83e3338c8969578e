"""Judges a program against a question's cases."""

import os
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Self

from judge.checkers import check_execution
from judge.jobs import Job
from judge.outputs import normalize_newlines
from judge.pool import Pool, Runner
from judge.reports import REJECTION_KINDS, Execution, read_execution
from judge.slices import Budget, Checkpoint
from judge.spec import Case, CaseKind, Limits, Spec
from judge.verdicts import Error, Frame, Kind, Outcome, Verdict
lazy from judge.isolation import Isolation

MAX_SOURCE_LENGTH = 1_000_000
MIN_SHARED_CASE_SECONDS = 0.05
# The maximum length of each text field of an outcome.
MAX_RUN_LENGTH, MAX_SAMPLE_LENGTH, MAX_HIDDEN_LENGTH = 64_000, 4000, 1000


class Judge:
    """Thread-safe. Servers start lazily, when the first program is run."""

    def __init__(self, *, isolation: Isolation | None = None) -> None:
        self._set_pool(Pool(isolation))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the servers. A later run starts a new one."""
        self._pool.close()

    def check(self) -> str:
        """Start a server and return its layers' names. Raise JudgeUnavailable if none is safe."""
        self.run("", Spec(), "")
        return f"seccomp, {self._pool.isolation}"

    def judge(
        self,
        source: str,
        spec: Spec,
        *,
        stop_at_first_failure: bool = False,
        stop_at_time_limit: bool = False,
    ) -> Verdict:
        """Run `source` on `spec.cases`. The verdict's kind is that of the first failing case."""
        outcomes: list[Outcome] = []
        with self._acquire_runner() as runner:
            for outcome in _judge_cases(runner, source, spec, Budget(), ()):
                outcomes.append(outcome)
                if stop_at_first_failure and outcome.kind != "passed":
                    break
                if stop_at_time_limit and outcome.kind == "time-limit":
                    break
        return self._build_verdict(source, spec, outcomes)

    def judge_slice(
        self, source: str, spec: Spec, budget: Budget, checkpoint: Checkpoint | None = None
    ) -> Verdict | Checkpoint:
        """Judge `source` from `checkpoint`. Return a new checkpoint if `budget` is exhausted first.

        The final verdict equals that of `judge` for any slicing.
        """
        completed_outcomes = checkpoint.outcomes if checkpoint else ()
        with self._acquire_runner() as runner:
            outcomes = (
                *completed_outcomes,
                *_judge_cases(runner, source, spec, budget, completed_outcomes),
            )
        if len(outcomes) < len(spec.cases) and not _is_rejected(outcomes):
            return Checkpoint(outcomes)
        return self._build_verdict(source, spec, outcomes)

    def run(
        self,
        source: str,
        spec: Spec,
        input_text: str,
        *,
        kind: CaseKind = CaseKind.STDIN,
    ) -> Outcome:
        """Run `source` with `input_text` as its stdin or call expression, without comparison."""
        case = Case("", input_text, "", kind)
        job = _build_job(source, spec, case, spec.limits, has_next_case=False)
        with self._acquire_runner() as runner:
            return _execute_job(runner, job, MAX_RUN_LENGTH).outcome

    def _build_verdict(self, source: str, spec: Spec, outcomes: Sequence[Outcome]) -> Verdict:
        # With no cases, the program must still compile.
        executed_outcomes = outcomes if spec.cases else [self.run(source, spec, "")]
        if _is_rejected(executed_outcomes):
            return Verdict(
                executed_outcomes[-1].kind,
                case_count=len(spec.cases),
                error=executed_outcomes[-1].error,
            )
        failure_kinds = (outcome.kind for outcome in outcomes if outcome.kind != "passed")
        return Verdict(next(failure_kinds, "passed"), tuple(outcomes), len(spec.cases))

    def _acquire_runner(self) -> AbstractContextManager[Runner]:
        if self._pool.owner_pid != os.getpid():
            # This process is a fork, and the servers belong to its parent.
            self._set_pool(Pool(self._pool.isolation))
        return self._pool.acquire_runner()

    def _set_pool(self, pool: Pool) -> None:
        self._pool = pool
        # Skip at exit: servers detect the judge's exit, and a daemon thread may be using one.
        weakref.finalize(self, pool.close).atexit = False


def _judge_cases(
    runner: Runner, source: str, spec: Spec, budget: Budget, completed_outcomes: Sequence[Outcome]
) -> Iterator[Outcome]:
    """Yield the outcome of each case after `completed_outcomes`, until `budget` is exhausted."""
    cases = sorted(spec.cases, key=lambda case: not case.is_sample)
    kinds = [outcome.kind for outcome in completed_outcomes]
    used_seconds, started_at = 0.0, time.monotonic()
    limits = _get_next_limits(spec, kinds)
    capped_limits = budget.cap_limits(limits)
    for case_count, case in enumerate(cases[len(completed_outcomes) :], 1):
        has_next_case = len(kinds) + 1 < len(cases)
        job = _build_job(source, spec, case, capped_limits, has_next_case=has_next_case)
        max_length = MAX_SAMPLE_LENGTH if case.is_sample else MAX_HIDDEN_LENGTH
        execution = _execute_job(runner, job, max_length)
        if execution.outcome.kind == "time-limit" and budget.case_seconds < limits.cpu_seconds:
            return
        outcome = check_execution(execution, case, spec)
        yield replace(outcome, case=case.name, is_sample=case.is_sample)
        kinds.append(outcome.kind)
        if outcome.kind == "time-limit":
            limits = _get_next_limits(spec, kinds)
            capped_limits = budget.cap_limits(limits)
        used_seconds += execution.used_seconds
        wall_seconds = time.monotonic() - started_at
        if outcome.kind in REJECTION_KINDS or budget.is_exhausted(
            used_seconds, case_count, wall_seconds
        ):
            return


def _is_rejected(outcomes: Sequence[Outcome]) -> bool:
    return bool(outcomes) and outcomes[-1].kind in REJECTION_KINDS


def _build_job(source: str, spec: Spec, case: Case, limits: Limits, *, has_next_case: bool) -> Job:
    return Job(
        source=_normalize_text(source),
        limits=_raise_output_limit(case.expected, limits),
        stdin=_normalize_text(case.given) if case.kind == CaseKind.STDIN else "",
        call=_normalize_text(case.given).strip() if case.kind == CaseKind.CALL else "",
        prelude=_normalize_text(spec.prelude),
        forbidden=spec.forbidden,
        has_next_case=has_next_case,
    )


def _execute_job(runner: Runner, job: Job, max_length: int) -> Execution:
    if len(job.source) > MAX_SOURCE_LENGTH:
        message = f"The program is longer than {MAX_SOURCE_LENGTH:,} characters"
        error = Error("SyntaxError", message, (Frame(1, "<module>"),))
        return Execution(Outcome("syntax-error", error=error))
    return read_execution(job, runner(job), max_length)


def _normalize_text(text: str) -> str:
    return normalize_newlines(text.removeprefix("\ufeff"))


def _raise_output_limit(expected: str, limits: Limits) -> Limits:
    """Raise `output_kb` to twice the size of `expected`, to allow for trailing whitespace."""
    required_kb = 2 * len(expected.encode(errors="replace")) // 1024
    return limits if required_kb <= limits.output_kb else replace(limits, output_kb=required_kb)


def _get_next_limits(spec: Spec, previous_kinds: list[Kind]) -> Limits:
    """Return the next case's limits. After a timeout in `previous_kinds`, divide the CPU limit.

    The remaining cases share one limit, so an infinite loop consumes about two limits in total, and
    cases that terminate quickly can still pass.
    """
    limits = spec.limits
    if "time-limit" not in previous_kinds:
        return limits
    remaining_count = len(spec.cases) - previous_kinds.index("time-limit") - 1
    case_seconds = max(limits.cpu_seconds / max(remaining_count, 1), MIN_SHARED_CASE_SECONDS)
    return Budget(case_seconds).cap_limits(limits)
