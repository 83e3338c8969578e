"""Convert a sandbox result to an `Execution`, treating the program's report as untrusted."""

import json
import re
import signal
from dataclasses import dataclass, replace
from typing import Any

from judge.jobs import ExceededLimit, Job, Result
from judge.runtime.serialization import (
    MAX_FRAMES,
    MAX_MESSAGE_LENGTH,
    MAX_VARIABLE_REPR_LENGTH,
    MAX_VARIABLES,
)
from judge.verdicts import NO_MORE_INPUT, Error, Frame, Kind, Outcome, Variable

LIMIT_ERRORS: dict[ExceededLimit, tuple[Kind, str]] = {
    "cpu": ("time-limit", "Your program ran for too long"),
    "waiting": ("time-limit", "Your program waited for too long"),
    "output": ("output-limit", "Your program printed too much"),
    "disk": ("output-limit", "Your program wrote too much to files"),
    "memory": ("memory-limit", "Your program used too much memory"),
    "threads": ("memory-limit", "Your program started too many threads"),
}
FAILURE_KINDS: tuple[Kind, ...] = ("runtime-error", "time-limit", "memory-limit", "output-limit")
REJECTION_KINDS: tuple[Kind, ...] = ("syntax-error", "forbidden")
MAX_NAME_LENGTH = 60
EMPTY_ERROR = Error("", "")
NO_VALUE_MESSAGE = "Your program ended before the call gave a value"
FAULTHANDLER_FRAME_PATTERN = re.compile(rb'File "main\.py", line (\d{1,7}) in ([ -~]+)')


@dataclass(frozen=True)
class Execution:
    """One run of a program, before any comparison with an expected result."""

    outcome: Outcome
    """Its kind is "passed" if the program finished without an error. Its texts are truncated."""
    stdout: bytes = b""
    encoded_value: object = None
    """A call's return value, as `judge.runtime.serialization.encode_value` serialized it."""
    used_seconds: float = 0.0


def read_execution(job: Job, result: Result, max_length: int) -> Execution:
    """Convert `result` to an `Execution`, truncating each text to `max_length` characters."""
    report = _parse_report(result.report)
    kind, error = _classify_result(job, result, report)
    transcript = _build_transcript(result, report.get("stream_offsets"))
    value_repr = (
        sanitize_text(report["value_repr"], max_length + 1)
        if job.call and "value_repr" in report
        else None
    )
    outcome = Outcome(
        kind,
        output=sanitize_text(result.stdout.decode(errors="replace"), max_length),
        transcript=sanitize_text(transcript, max_length),
        value=value_repr and value_repr[:max_length],
        error=error,
        shortened=max(len(transcript), len(value_repr or "")) > max_length,
    )
    return Execution(outcome, result.stdout, report.get("value"), result.used_seconds)


def _parse_report(report_bytes: bytes) -> dict[str, Any]:
    try:
        parsed_report = json.loads(report_bytes)
    except ValueError, RecursionError:
        # A program killed inside a C function leaves only faulthandler's traceback.
        frames = [
            (int(line), name.decode())
            for line, name in FAULTHANDLER_FRAME_PATTERN.findall(report_bytes)
        ]
        return {"error": {"type": "", "message": "", "frames": frames[:MAX_FRAMES][::-1]}}
    return parsed_report if isinstance(parsed_report, dict) else {}


def _classify_result(job: Job, result: Result, report: dict[str, Any]) -> tuple[Kind, Error | None]:
    reported_kind = report.get("kind")
    error = _deserialize_error(report["error"], job.source) if "error" in report else EMPTY_ERROR
    if result.is_rejected and reported_kind in REJECTION_KINDS:
        return reported_kind, error
    if result.exceeded_limit:
        kind, message = LIMIT_ERRORS[result.exceeded_limit]
        return kind, replace(error, type="", message=message)
    if reported_kind in FAILURE_KINDS:
        if error.type == "EOFError" and error.message == "EOF when reading a line":
            error = replace(error, message=NO_MORE_INPUT)
        elif error.type == "MemoryError":
            error = replace(error, message=LIMIT_ERRORS["memory"][1])
        elif error.type == "SystemExit" and job.call:
            error = replace(error, message=NO_VALUE_MESSAGE)
        return reported_kind, error
    if result.exit_code < 0:
        signal_description = signal.strsignal(-result.exit_code)
        return "runtime-error", Error("", f"Your program crashed ({signal_description})")
    if result.exit_code:
        return "runtime-error", Error("SystemExit", str(result.exit_code))
    if job.call and "value" not in report:
        return "runtime-error", Error("SystemExit", NO_VALUE_MESSAGE)
    return "passed", None


def _deserialize_error(serialized_error: Any, source: str) -> Error:
    last_line = source.count("\n") + 1
    try:
        column = serialized_error.get("column")
        return Error(
            type=sanitize_text(serialized_error["type"], MAX_NAME_LENGTH),
            message=sanitize_text(serialized_error["message"], MAX_MESSAGE_LENGTH),
            frames=tuple(
                Frame(min(max(line, 1), last_line), sanitize_text(function_name, MAX_NAME_LENGTH))
                for line, function_name in serialized_error.get("frames", [])[:MAX_FRAMES]
                if type(line) is int
            ),
            column=column if type(column) is int and 0 < column <= len(source) + 1 else None,
            variables=tuple(
                Variable(
                    sanitize_text(name, MAX_NAME_LENGTH),
                    sanitize_text(type_name, MAX_NAME_LENGTH),
                    sanitize_text(value_repr, MAX_VARIABLE_REPR_LENGTH),
                )
                for name, type_name, value_repr in serialized_error.get("variables", [])[
                    :MAX_VARIABLES
                ]
            ),
        )
    except AttributeError, KeyError, TypeError, ValueError:
        return EMPTY_ERROR


def _build_transcript(result: Result, stream_offsets: Any) -> str:
    chunks = []
    stdout_offset = stderr_offset = 0
    try:
        for stdout_length, stderr_length in stream_offsets or ():
            if stdout_length < stdout_offset or stderr_length < stderr_offset:
                break
            chunks += [
                result.stderr[stderr_offset:stderr_length],
                result.stdout[stdout_offset:stdout_length],
            ]
            stdout_offset, stderr_offset = stdout_length, stderr_length
    except TypeError, ValueError:
        pass
    chunks += [result.stderr[stderr_offset:], result.stdout[stdout_offset:]]
    return b"".join(chunks).decode(errors="replace")


def sanitize_text(value: object, max_length: int | None = None) -> str:
    """Truncate `value`, and replace NUL and lone surrogates, which PostgreSQL rejects."""
    if not isinstance(value, str):
        return ""
    return value[:max_length].encode(errors="replace").decode().replace("\0", "\ufffd")
