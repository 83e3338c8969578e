"""Runs inside the sandbox: executes variants of a program and prints one JSON line per task.

Limits are counted in steps (backward jumps and calls), so results do not depend on machine load.
The job holds no expected answer. A result is compared only with the unpatched program's own.
"""

import builtins
import io
import json
import os
import re
import sys
from _signal import ITIMER_VIRTUAL, SIGVTALRM, setitimer, signal  # type: ignore[import-not-found]
from types import CodeType

# Importing `typing` would cost each sandbox process several milliseconds.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

FILENAME = "<program>"
STEP_TIMEOUT_SECONDS = 0.15
"""CPU time after which a single step, such as a huge exponentiation, is interrupted."""
MAX_STEP_TIMEOUTS = 2
MAX_RESULT_LENGTH = 6_000
MAX_REPORT_LENGTH = 30_000
"""The judge truncates longer output, so the harness exits and the executor resumes the job."""
RUN_COST, COMPILE_COST, STEP_TIMEOUT_COST = 30, 25, 100_000
"""In work units: one per step or compiled character, each of the order of a microsecond."""
TOP_LEVEL_BOUNDARY = re.compile(r"\n(?=\S)(?!(?:else|elif|except|finally)\b)")
MONITORING_TOOL = 3

Result = tuple[str, str]
"""A status ("output", "value", "error" or "timeout") and its text."""


class StepLimitExceeded(BaseException):
    pass


class Harness:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.work = self.step_count = self.step_limit = self.timeout_count = 0
        self.encode = getattr(sys.modules[job["encoder"][0]], job["encoder"][1])
        self.prelude = compile(job["prelude"], "<prelude>", "exec")
        self.recursion_limit = sys.getrecursionlimit()
        self.uses_files = "open" in job["source"] + job["prelude"]
        self.builtins = vars(builtins) | {"input": read_line, "open": open_file}
        self.code_cache: dict[str, CodeType] = {}
        self.stdout = io.StringIO()
        self.exception: BaseException | None = None
        self.value: object = None
        signal(SIGVTALRM, self.handle_timeout)
        monitoring, events = sys.monitoring, sys.monitoring.events
        monitoring.use_tool_id(MONITORING_TOOL, "harness")
        monitoring.register_callback(MONITORING_TOOL, events.JUMP, self.count_step)
        monitoring.register_callback(MONITORING_TOOL, events.PY_START, self.count_step)
        monitoring.set_events(MONITORING_TOOL, events.JUMP | events.PY_START)

    def count_step(self, code: CodeType, offset: int, target: int = -1) -> object:
        if target > offset or code.co_filename != FILENAME:
            return sys.monitoring.DISABLE
        self.step_count += 1
        if self.step_count > self.step_limit:
            raise StepLimitExceeded
        return None

    def handle_timeout(self, *_: object) -> None:
        self.timeout_count += 1
        self.work += STEP_TIMEOUT_COST
        self.step_limit = 0
        raise StepLimitExceeded

    def compile_cached(self, source: str, mode: str = "exec") -> CodeType:
        if (code := self.code_cache.get(mode + source)) is None:
            self.work += COMPILE_COST + len(source)
            filename = FILENAME if mode == "exec" else "<call>"
            code = self.code_cache[mode + source] = compile(source, filename, mode)
        return code

    def compile_variant(self, patches: list[Any], is_split: bool) -> list[CodeType]:
        """Compile the source with `patches`, one top-level statement at a time if `is_split`."""
        source = self.job["source"]
        for start, end, text in sorted(patches, reverse=True):
            source = source[:start] + text + source[end:]
        self.work += len(source) // 20
        parts = TOP_LEVEL_BOUNDARY.split(source) if is_split else [source]
        return [self.compile_cached(part) for part in parts]

    def run_case(self, parts: list[CodeType], case: list[Any], **names: object) -> Result:
        text, is_call, self.step_limit = case
        self.reset_process("" if is_call else text)
        namespace = {"__name__": "main" if is_call else "__main__", **names}
        namespace["__builtins__"] = self.builtins
        setitimer(ITIMER_VIRTUAL, STEP_TIMEOUT_SECONDS, STEP_TIMEOUT_SECONDS)
        try:
            exec(self.prelude, namespace)
            for part in parts:
                exec(part, namespace)
            if not is_call:
                return self.get_output()
            self.value = eval(self.compile_cached(text.strip(), "eval"), namespace)
            return "value", json.dumps(self.encode(self.value, [MAX_RESULT_LENGTH // 4]))
        except StepLimitExceeded as error:
            self.exception = error
            return "timeout", ""
        except BaseException as error:
            if isinstance(error, SystemExit) and error.code in (None, 0) and not is_call:
                return self.get_output()
            self.exception = error
            return "error", describe_error(error)
        finally:
            setitimer(ITIMER_VIRTUAL, 0)
            self.work += RUN_COST + self.step_count

    def reset_process(self, stdin: str) -> None:
        self.step_count, self.exception = 0, None
        sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8")
        sys.stdout = self.stdout = io.StringIO()
        sys.stderr = io.StringIO()
        sys.setrecursionlimit(self.recursion_limit)
        if random := sys.modules.get("random"):
            random.seed(0)
        for entry in os.scandir() if self.uses_files else ():
            if entry.is_file():
                os.unlink(entry)  # noqa: PTH108

    def get_output(self) -> Result:
        output = "" if self.stdout.closed else self.stdout.getvalue()
        return ("output", output) if len(output) <= MAX_RESULT_LENGTH else ("error", "output limit")

    def report_tasks(self, run_task: Callable[[Any], object]) -> None:
        """Print `[work, report]` for each task, until the work or output budget is exhausted."""
        report_length = 0
        for task in self.job["tasks"]:
            report = run_task(task)
            line = json.dumps([self.work, report], separators=(",", ":")) + "\n"
            report_length += os.write(1, line.encode())
            if self.work > self.job["budget"] or self.timeout_count >= MAX_STEP_TIMEOUTS:
                return
            if report_length > MAX_REPORT_LENGTH:
                return


def describe_error(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {str(error)[:200]}"
    except BaseException:
        return type(error).__name__


def read_line(prompt: object = "", /) -> str:
    if line := sys.stdin.readline():
        return line.removesuffix("\n")
    raise EOFError("EOF when reading a line")


def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    if file in (0, "/dev/stdin"):
        return sys.stdin.buffer if "b" in mode else sys.stdin
    return sys.stdout if file == 1 else open(file, mode, *args, **kwargs)  # noqa: PTH123


def run_cases(harness: Harness) -> None:
    """Report the result, step count and return value `repr` of each case in `harness.job`."""
    parts = harness.compile_variant([], is_split=False)

    def run_task(case: list[Any]) -> object:
        result = harness.run_case(parts, case)
        return result, harness.step_count, repr(harness.value) if result[0] == "value" else ""

    harness.report_tasks(run_task)


def run_variants(harness: Harness) -> None:
    """Each task is a list of patches. Report a result, or the index of an equal one, per case.

    With `probe_count`, a variant stops early: at a new error, when it changes none of the first
    `probe_count` results, and at the first later result that it changes.
    """
    job, result_indexes = harness.job, dict[Result, int]()
    cases, probe_count = job["cases"], job["probe_count"]
    try:
        base_parts, is_split = harness.compile_variant(job["base"], True), True
    except SyntaxError:  # A decorator or a multi-line string spans a boundary.
        base_parts, is_split = harness.compile_variant(job["base"], False), False
    baseline_results = [harness.run_case(base_parts, case) for case in cases] if probe_count else []

    def run_task(patches: list[Any]) -> object:
        try:
            parts = harness.compile_variant(job["base"] + patches, is_split)
        except SyntaxError, ValueError, RecursionError, MemoryError:
            return []
        report: list[Result | int] = []
        has_changed = False
        for index, case in enumerate(cases):
            if probe_count and index == probe_count and not has_changed:
                break
            result = harness.run_case(parts, case)
            report.append(result_indexes.get(result, result))
            result_indexes.setdefault(result, len(result_indexes))
            if probe_count and result != baseline_results[index]:
                has_changed = True
                if index >= probe_count or result[0] in ("error", "timeout"):
                    break
            elif harness.step_limit == 0:
                break
        return report

    harness.report_tasks(run_task)
