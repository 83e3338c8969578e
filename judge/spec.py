"""The cases, limits and comparison mode of a question."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Comparison = Literal["lines", "exact", "tokens", "float"]


class CaseKind(StrEnum):
    """Selects how a case is run, and its checker in `judge.checkers.CHECKERS`."""

    STDIN = "stdin"
    """The program reads `given` as standard input, and must print `expected`."""
    CALL = "call"
    """`given` is evaluated after the program, and must equal the literal `expected`."""


@dataclass(frozen=True)
class Case:
    name: str
    given: str
    """Standard input, or for a call the expression to evaluate."""
    expected: str
    """The output, or for a call the value as a Python literal."""
    kind: CaseKind = CaseKind.STDIN

    def __post_init__(self) -> None:
        if self.kind not in CaseKind:
            raise ValueError(f"kind must be a CaseKind, not {self.kind!r}")

    @property
    def is_call(self) -> bool:
        return self.kind == CaseKind.CALL

    @property
    def is_sample(self) -> bool:
        return self.name.startswith("sample")


@dataclass(frozen=True)
class Limits:
    """Resource limits for each case."""

    cpu_seconds: float = 2.0
    memory_mb: int = 256
    output_kb: int = 256
    disk_mb: int = 8


@dataclass(frozen=True)
class Spec:
    cases: tuple[Case, ...] = ()
    prelude: str = ""
    forbidden: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)
    comparison: Comparison = "lines"
