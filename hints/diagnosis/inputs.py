"""The input types of a diagnosis. The judge's types satisfy these protocols."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

Run = Callable[[str, str], str]
"""Runs a program in the sandbox on the given standard input, and returns its output."""


class Case(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def given(self) -> str: ...
    @property
    def expected(self) -> str: ...
    @property
    def is_call(self) -> bool: ...
    @property
    def is_sample(self) -> bool: ...


class Spec(Protocol):
    @property
    def cases(self) -> Sequence[Case]: ...
    @property
    def prelude(self) -> str: ...
    @property
    def forbidden(self) -> Sequence[str]: ...
    @property
    def comparison(self) -> str: ...


class Frame(Protocol):
    @property
    def line(self) -> int: ...


class Variable(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def shown(self) -> str: ...


class Error(Protocol):
    @property
    def type(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def frames(self) -> Sequence[Frame]: ...
    @property
    def variables(self) -> Sequence[Variable]: ...


class Outcome(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def case(self) -> str: ...
    @property
    def output(self) -> str: ...
    @property
    def value(self) -> str | None: ...
    @property
    def error(self) -> Error | None: ...


class Verdict(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def outcomes(self) -> Sequence[Outcome]: ...
    @property
    def error(self) -> Error | None: ...


@dataclass(frozen=True)
class Question:
    spec: Spec
    topics: tuple[str, ...] = ()
    solution: str = ""
