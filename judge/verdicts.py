"""The judge's result types, all of which are JSON-serializable."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "passed",
    "wrong-answer",
    "syntax-error",
    "runtime-error",
    "time-limit",
    "memory-limit",
    "output-limit",
    "forbidden",
]

NO_MORE_INPUT = "Your program asked for more input than there is"


@dataclass(frozen=True)
class Frame:
    """A traceback frame in the student's source."""

    line: int
    function: str


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    shown: str
    """A shortened repr."""


@dataclass(frozen=True)
class Error:
    """An exception, or the program's location when it exceeded a limit."""

    type: str
    message: str
    frames: tuple[Frame, ...] = ()
    """Outermost first. A syntax error or forbidden name has one frame, for its line."""
    column: int | None = None
    variables: tuple[Variable, ...] = ()
    """The variables of the innermost frame."""


@dataclass(frozen=True)
class Difference:
    """The first mismatch between the expected and actual output."""

    line: int
    """The 1-based line number in the actual output."""
    expected: str | None
    """None if the expected output had ended."""
    actual: str | None
    """None if the actual output had ended."""


@dataclass(frozen=True)
class Outcome:
    """The result of one run. Without an expected result, an error-free run is "passed"."""

    kind: Kind
    case: str = ""
    is_sample: bool = False
    output: str = ""
    """stdout, excluding the prompts passed to input()."""
    transcript: str = ""
    """Prompts, echoed input, stdout and stderr, interleaved in order."""
    value: str | None = None
    """The repr of a call's value."""
    error: Error | None = None
    difference: Difference | None = None
    """Set for a wrong answer. Computed before `output` is truncated."""
    shortened: bool = False
    """Whether `output`, `transcript` or `value` was truncated."""


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    outcomes: tuple[Outcome, ...] = ()
    """One for each case that was run, samples first."""
    case_count: int = 0
    error: Error | None = None
    """The syntax error or forbidden name that prevented execution."""

    @property
    def passed(self) -> bool:
        return self.kind == "passed"

    @property
    def cases_passed(self) -> int:
        return sum(outcome.kind == "passed" for outcome in self.outcomes)
