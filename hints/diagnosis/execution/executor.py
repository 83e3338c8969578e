"""Sends jobs to the harness in the sandbox, and validates its reports as untrusted input."""

import inspect
import json
import marshal
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import msgspec

from hints.diagnosis.execution import harness, tracer
from hints.diagnosis.execution.checking import ENCODER
from hints.diagnosis.execution.harness import Result
from hints.diagnosis.inputs import Run

Patch = tuple[int, int, str]
"""Replaces the text between two offsets."""

DEFAULT_STEP_LIMIT = 5_000
DEFAULT_BUDGET = 120_000
"""In the harness's work units."""
MAX_PROCESSES_PER_JOB = 6


@dataclass(frozen=True)
class TestCase:
    """An author's case or a generated input. `expected` never enters the sandbox."""

    __test__ = False

    input: str
    expected: str
    is_call: bool
    is_public: bool = False
    """Whether it is a sample or a generated input."""
    is_generated: bool = False
    step_limit: int = DEFAULT_STEP_LIMIT

    def serialize(self) -> tuple[str, bool, int]:
        return self.input, self.is_call, self.step_limit


class CaseReport(msgspec.Struct, array_like=True, frozen=True):
    result: Result
    step_count: int
    value_repr: str


class Profile(msgspec.Struct, frozen=True):
    """One instrumented run. The keys of `types` and `values` are probe indexes."""

    result: Result
    step_count: int
    error_line: int | None
    covered_lines: list[int]
    lines: list[int]
    writes: list[tuple[int, int]]
    """Each line that printed, with the length of the output after it."""
    types: dict[int, str]
    values: dict[int, list[int]]


class StepReport(msgspec.Struct, array_like=True, frozen=True):
    line: int
    function: str
    before: int
    after: int
    """Indexes into `TraceReport.states`."""
    output: str
    returned: str | None
    end: int
    """How many steps had started when this one finished, which includes those of its calls."""


class TraceReport(msgspec.Struct, frozen=True):
    result: Result
    text: str
    error_line: int | None
    steps: list[StepReport]
    states: list[list[tuple[str, str]]]
    is_truncated: bool
    evaluations: list[tuple[int, str]]


class Executor:
    """Each method starts new sandbox processes, which receive only that call's arguments.

    A method returns a prefix of its reports if the budget is exhausted or the process dies.
    """

    def __init__(self, run: Run, prelude: str) -> None:
        self._run, self._prelude = run, prelude

    def run_cases(self, source: str, cases: Sequence[TestCase]) -> list[CaseReport]:
        tasks = [case.serialize() for case in cases]
        return self._collect_reports("run_cases", source, tasks, CaseReport)

    def profile_cases(
        self,
        source: str,
        cases: Sequence[TestCase],
        with_values: Sequence[bool],
        budget: int = DEFAULT_BUDGET,
    ) -> list[Profile]:
        tasks = [
            (case.serialize(), records_values)
            for case, records_values in zip(cases, with_values, strict=True)
        ]
        return self._collect_reports("profile_cases", source, tasks, Profile, budget)

    def trace_case(self, source: str, case: TestCase) -> TraceReport | None:
        reports = self._collect_reports("trace_cases", source, [case.serialize()], TraceReport)
        return next(iter(reports), None)

    def run_variants(
        self,
        source: str,
        variants: Sequence[Sequence[Patch]],
        cases: Sequence[TestCase],
        *,
        base: Sequence[Patch] = (),
        probe_count: int = 0,
        budget: int = DEFAULT_BUDGET,
    ) -> list[list[Result]]:
        """Return the results of each of `variants` on `cases`. See also `harness.run_variants`."""
        serialized_cases = [case.serialize() for case in cases]
        job = {
            "source": source,
            "base": base,
            "cases": serialized_cases,
            "probe_count": probe_count,
        }
        results_per_variant: list[list[Result]] = []
        for reports in self._iter_batches(
            "run_variants", job, variants, list[Result | int], budget
        ):
            distinct_results: list[Result] = []
            for report in reports:
                variant_results = []
                for entry in report[: len(cases)]:
                    if not isinstance(entry, int):
                        distinct_results.append(entry)
                        variant_results.append(entry)
                    elif 0 <= entry < len(distinct_results):
                        variant_results.append(distinct_results[entry])
                results_per_variant.append(variant_results)
        return results_per_variant

    def _collect_reports[Report](
        self,
        function_name: str,
        source: str,
        tasks: Sequence[object],
        report_type: type[Report],
        budget: int = DEFAULT_BUDGET,
    ) -> list[Report]:
        job = {"source": source}
        batches = self._iter_batches(function_name, job, tasks, report_type, budget)
        return [report for batch in batches for report in batch]

    def _iter_batches[Report](
        self,
        function_name: str,
        job: dict[str, Any],
        tasks: Sequence[object],
        report_type: type[Report],
        budget: int,
    ) -> Iterator[list[Report]]:
        """Yield each process's reports for `tasks`, starting a new process at the output limit."""
        decoder = _get_decoder(cast(Hashable, report_type))
        for _ in range(MAX_PROCESSES_PER_JOB):
            if not tasks or budget <= 0:
                return
            common_fields = {"prelude": self._prelude, "encoder": ENCODER, "budget": budget}
            output = self._run(
                _build_script(function_name), json.dumps(job | common_fields | {"tasks": tasks})
            )
            reports, work_units = [], 0
            for line in output.splitlines()[: len(tasks)]:
                try:
                    work_units, report = decoder.decode(line)
                except msgspec.DecodeError, UnicodeError, RecursionError:
                    break
                reports.append(report)
            yield reports
            if len(output) <= harness.MAX_REPORT_LENGTH or not reports:
                return
            tasks, budget = tasks[len(reports) :], budget - work_units


@cache
def _get_decoder(report_type: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(tuple[int, report_type])


@cache
def _build_script(function_name: str) -> str:
    """Return a script that calls the harness `function_name`, embedded as bytecode."""
    source = inspect.getsource(harness) + inspect.getsource(tracer)
    source += f"{function_name}(Harness(json.load(sys.stdin)))\n"
    code = marshal.dumps(compile(source, "<harness>", "exec", optimize=2))
    return f"import marshal\nexec(marshal.loads(bytes.fromhex({code.hex()!r})))\n"
