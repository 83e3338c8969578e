"""What the search observed by running programs, in the form that messages are built from.

Every line number refers to the student's source. Every value comes from a sample or a generated
input, in a process that received no hidden case.
"""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

EditKind = Literal[
    "replace", "delete", "insert", "outdent", "indent", "hoist", "sink", "swap", "rejoin", "else"
]


@dataclass(frozen=True)
class AppliedEdit:
    kind: EditKind
    node: ast.AST
    """The changed node in the student's tree. For "insert", the adjacent statement."""
    new: ast.AST | None
    """The replacement or the inserted statement. It may come from another program: never quote it.

    For "swap" it is the other statement. For "else" it is the body added to the `if` in `node`.
    """
    line: int
    operator: str
    """The name of the mutation operator that proposed the edit."""


@dataclass(frozen=True)
class VerifiedRepair:
    """Edits that improve the results when applied together, the one to fix first leading."""

    edits: tuple[AppliedEdit, ...]
    fixed_count: int
    failing_count: int
    is_complete: bool
    """Whether the edited program passes every case that the search ran."""


@dataclass(frozen=True)
class Step:
    """One execution of a statement, or of the header of an `if`, `for` or `while`."""

    line: int
    function: str
    before: Mapping[str, str]
    """The shortened `repr` of each variable in scope before the statement."""
    after: Mapping[str, str]
    output: str = ""
    """What the statement printed."""
    returned: str | None = None
    """The `repr` of the value, if the function returned at this step."""


@dataclass(frozen=True)
class Trace:
    steps: tuple[Step, ...]
    """In order of starting. See `is_truncated`."""
    result: str
    """The output, or the `repr` of the call's value. After an error, the output so far."""
    error: str = ""
    """Such as "TypeError: ...", or "timeout". Empty if the program finished."""
    error_line: int | None = None
    is_truncated: bool = False
    """Whether steps are missing from the end."""
    node_values: tuple[str, ...] = ()
    """The `repr` of each value of the edited expression, in order. Empty for a statement."""
    evaluations: tuple[tuple[ast.AST, str], ...] = ()
    """Each evaluation of an expression in the suspected statement, with the value's `repr`."""

    def get_steps(self, line: int) -> list[Step]:
        return [step for step in self.steps if step.line == line]


@dataclass(frozen=True)
class Divergence:
    """The first difference between the student's trace and the repaired program's."""

    kind: Literal["variable", "branch", "output", "return", "error"]
    """For "branch", `step` is the last common step and the two runs continue differently."""
    step: Step
    """From the student's trace."""
    occurrence: int
    """How many times `step.line` has run, including this time."""
    variable: str = ""
    actual: str | None = None
    """The student's value, output or returned value. None if there is none."""
    repaired: str | None = None


@dataclass(frozen=True)
class Example:
    """A sample or a generated input on which the student's program fails."""

    input: str
    expected: str
    is_call: bool
    is_sample: bool
    trace: Trace
    repaired_trace: Trace | None = None
    """Present only if the repaired program passes this input."""
    divergence: Divergence | None = None


@dataclass(frozen=True)
class Observations:
    """Everything known about one suspected line. All of it is absent without a sandbox."""

    repair: VerifiedRepair | None = None
    """Its first edit is on the suspected line."""
    example: Example | None = None
    unexecuted_lines: frozenset[int] = field(default_factory=frozenset)
    """The statements that ran in none of the cases."""
