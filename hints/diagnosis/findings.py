"""The result types of a diagnosis."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal


class Claim(StrEnum):
    """What a message template asserts. The ranker uses it as a feature."""

    ORIGIN = "origin"
    """Identifies the code that produced the value behind an observed crash or missing result."""
    OBSERVATION = "observation"
    """Explains an observed crash, or an observed missing result."""
    DEFECT = "defect"
    """Identifies a construct that is almost never correct."""
    HYPOTHESIS = "hypothesis"
    """Asserts a cause that a passing program could also contain, so it needs verification."""
    SYMPTOM = "symptom"
    """Describes how the result is wrong, and asserts no cause."""


@dataclass(frozen=True)
class SourceEdit:
    """One change to `node` in the student's syntax tree. `replacement` is None for a deletion."""

    operation: Literal["replace", "delete", "insert_before", "insert_after"]
    node: ast.AST
    replacement: ast.AST | None = None


Repair = tuple[SourceEdit, ...]
"""Edits that are applied together."""


@dataclass(frozen=True)
class Finding:
    """One candidate explanation of a failure, rendered from a catalogue template."""

    rule_id: str
    """`mistake`, a dot, and the template's name."""
    mistake: str
    title: str
    claim: Claim
    topics: tuple[str, ...]
    message: str
    fields: Mapping[str, str] = field(default_factory=dict)
    line: int | None = None
    node: ast.AST | None = field(default=None, compare=False, repr=False)
    repairs: tuple[Repair, ...] = field(default=(), compare=False, repr=False)
    """Alternative repairs. The finding is verified if any one of them improves the results."""

    @property
    def is_edit(self) -> bool:
        """Whether this classifies an edit found by the search, and is not from a detector."""
        return self.rule_id.endswith("edit")


@dataclass(frozen=True)
class Counterexample:
    """An input on which the program fails: a sample or a generated input, never a hidden case."""

    input: str
    """Formatted as a case's `.in` or `.call` file."""
    expected: str
    """Formatted as a case's `.ans` file."""
    actual: str
    """The program's output, the `repr` of its return value, or its exception."""
    is_call: bool
    line: int | None = None
    variables: tuple[tuple[str, str], ...] = ()
    """The name and `repr` of each variable at `line`."""


@dataclass(frozen=True)
class Diagnosis:
    topics: tuple[str, ...] = ()
    """Topic slugs to review, best first. Empty for a passing program."""
    line: int | None = None
    message: str = ""
    """Plain text, with the student's code and values in backticks."""
    mistake: str = ""
    """A stable id for the category of mistake. Empty when there is no finding."""
    title: str = ""
    """The category's display name for staff."""
    confidence: float = 0.0
    """The probability, from 0 to 1, that `line` is faulty."""
    is_from_tags: bool = False
    """Whether `topics` fell back to the question's tags."""
    rule_id: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The values substituted into the template `rule_id`."""
    counterexample: Counterexample | None = None
    findings: tuple[Finding, ...] = ()
    """Every independent fault, best first."""
