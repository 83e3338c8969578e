"""Redact hidden case data from a verdict."""

import builtins
from dataclasses import replace

from judge.verdicts import NO_MORE_INPUT, Error, Frame, Outcome, Verdict

BUILT_IN_ERRORS = frozenset(
    name
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException)
)


def for_student(verdict: Verdict) -> Verdict:
    """Return `verdict` with hidden cases reduced to kind, built-in exception name and line."""
    outcomes = []
    hidden_count = 0
    for outcome in verdict.outcomes:
        if not outcome.is_sample:
            hidden_count += 1
            error = outcome.error and _redact_error(outcome.error)
            outcome = Outcome(outcome.kind, f"hidden {hidden_count}", error=error)
        outcomes.append(outcome)
    return replace(verdict, outcomes=tuple(outcomes))


def _redact_error(error: Error) -> Error:
    return Error(
        type=error.type if not error.type or error.type in BUILT_IN_ERRORS else "Exception",
        message=NO_MORE_INPUT if error.message == NO_MORE_INPUT else "",
        # A full traceback could encode the hidden input in its line numbers.
        frames=tuple(Frame(frame.line, "") for frame in error.frames[-1:]),
    )
