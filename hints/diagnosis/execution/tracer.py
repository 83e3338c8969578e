"""Runs inside the sandbox, in the namespace of `harness`: records lines and values."""

import sys
from collections import deque
from itertools import islice
from types import FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hints.diagnosis.execution.harness import FILENAME, Harness, StepLimitExceeded

PROBE_NAME = "_probe_"
MAX_PROFILED_LINES = 600
MAX_PROFILED_VALUES = 10
MAX_TRACED_STEPS = 300
MAX_TRACE_LENGTH = 24_000
MAX_EVALUATIONS = 200
MAX_VARIABLES = 16
MAX_ITEMS = 12
MAX_VALUE_LENGTH = 80
SCALARS = (int, float, str, bool, type(None), range)


def format_value(value: Any, depth: int = 2) -> str | None:
    """Return a short `repr` of a built-in `value` without running user code, or None otherwise."""
    if type(value) in SCALARS:
        if type(value) is int and value.bit_length() > 200:
            return "<a very large int>"
        text = repr(value[:MAX_VALUE_LENGTH] if type(value) is str else value)
    elif isinstance(value, list | tuple | set | frozenset | dict | deque):
        items = islice(value.items() if isinstance(value, dict) else value, MAX_ITEMS * bool(depth))
        parts = [
            ": ".join(format_value(part, depth - 1) or "..." for part in item)
            if isinstance(value, dict)
            else format_value(item, depth - 1) or "..."
            for item in items
        ]
        text = ", ".join(parts + ["..."] * (len(value) > len(parts)))
        if isinstance(value, tuple):
            text = f"({text}{',' * (len(value) == 1)})"
        elif isinstance(value, list | deque):
            text = f"[{text}]"
        else:
            text = f"{{{text}}}" if text or isinstance(value, dict) else "set()"
    else:
        return None
    return text if len(text) <= MAX_VALUE_LENGTH else text[: MAX_VALUE_LENGTH - 3] + "..."


def get_error_line(error: BaseException | None) -> int | None:
    line, traceback = None, error and error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename == FILENAME:
            line = traceback.tb_lineno
        traceback = traceback.tb_next
    return line


def run_traced_case(harness: Harness, case: list[Any], handle_event: Any, record_value: Any) -> Any:
    parts = harness.compile_variant([], is_split=False)
    sys.settrace(lambda frame, *_: handle_event if frame.f_code.co_filename == FILENAME else None)
    try:
        return harness.run_case(parts, case, **{PROBE_NAME: record_value})
    finally:
        sys.settrace(None)


def profile_cases(harness: Harness) -> None:
    """Report the executed lines, probe types and value hashes of each case in `harness.job`."""

    def run_task(task: list[Any]) -> object:
        case, with_values = task
        lines: list[int] = []
        writes: list[tuple[int, int]] = []
        types: dict[int, str] = {}
        values: dict[int, list[int]] = {}

        def handle_event(frame: FrameType, event: str, _: object) -> Any:
            position = harness.stdout.tell()
            if position > (writes[-1][1] if writes else 0):
                writes.append((frame_lines.get(frame, 0), position))
            if event == "line":
                lines.append(frame.f_lineno)
                frame_lines[frame] = frame.f_lineno
            return handle_event

        def record_value(index: int, value: object) -> object:
            if index not in types:
                types[index], values[index] = type(value).__name__, []
            is_recorded = with_values and len(values[index]) < MAX_PROFILED_VALUES
            if is_recorded:
                text = format_value(value)
                values[index].append(hash_value(text) if text else 0)
            return value

        frame_lines: dict[FrameType, int] = {}
        result = run_traced_case(harness, case, handle_event, record_value)
        harness.work += 2 * len(lines)
        return {
            "result": result,
            "step_count": harness.step_count,
            "error_line": get_error_line(harness.exception),
            "covered_lines": sorted(set(lines)),
            "lines": lines[-MAX_PROFILED_LINES:] if with_values else [],
            "writes": writes[:100] if with_values else [],
            "types": types if with_values else {},
            "values": values if with_values else {},
        }

    harness.report_tasks(run_task)


def hash_value(text: str) -> int:
    """Hash the `repr` in `text` to a positive integer. Quotes are ignored, so `'1'` equals `1`."""
    return int.from_bytes(text.strip("'").encode(errors="replace")) % 999_983 + 1


def trace_cases(harness: Harness) -> None:
    """Report the steps of each case in `harness.job`. Variables are indexes into "states"."""

    def run_task(case: list[Any]) -> object:
        steps: list[list[Any]] = []
        states: dict[tuple[tuple[str, str], ...], int] = {}
        open_steps: dict[FrameType, tuple[list[Any], int]] = {}
        evaluations: list[tuple[int, str]] = []
        report_length, is_truncated = 0, False

        def capture_state(frame: FrameType) -> int:
            nonlocal report_length
            variables = (
                (name, text)
                for name, value in list(frame.f_locals.items())
                if name[:2] != "__" and (text := format_value(value))
            )
            state = tuple(islice(variables, MAX_VARIABLES))
            report_length += 30 + (state not in states) * len(ascii(state))
            return states.setdefault(state, len(states))

        def handle_event(frame: FrameType, event: str, value: object) -> Any:
            nonlocal is_truncated, report_length
            if frame.f_code.co_name in ("<genexpr>", "<lambda>"):
                return None
            if is_truncated and frame not in open_steps:
                return None
            state, position = capture_state(frame), harness.stdout.tell()
            if frame in open_steps:
                step, start = open_steps.pop(frame)
                step[3:5] = state, harness.stdout.getvalue()[start:position][:MAX_VALUE_LENGTH]
                step[6] = len(steps)
                report_length += len(ascii(step[4]))
                if event == "return" and frame.f_code.co_name != "<module>":
                    step[5] = format_value(value)
            is_truncated |= len(steps) >= MAX_TRACED_STEPS or report_length > MAX_TRACE_LENGTH
            if event == "line" and not is_truncated:
                steps.append(
                    [frame.f_lineno, frame.f_code.co_name, state, state, "", None, MAX_TRACED_STEPS]
                )
                open_steps[frame] = steps[-1], position
            return handle_event

        def record_value(index: int, value: object) -> object:
            if len(evaluations) < MAX_EVALUATIONS and (text := format_value(value)):
                evaluations.append((index, text))
            return value

        result = run_traced_case(harness, case, handle_event, record_value)
        try:
            text = repr(harness.value) if result[0] == "value" else harness.stdout.getvalue()
        except Exception, StepLimitExceeded:
            text = ""
        return {
            "result": result,
            "text": text[:2_000],
            "error_line": get_error_line(harness.exception),
            "steps": steps,
            "states": list(states),
            "is_truncated": is_truncated,
            "evaluations": evaluations,
        }

    harness.report_tasks(run_task)
