"""Student-facing explanations, built from a finding, its verified repair and execution traces.

A message has up to four parts: the result on a failing example, what the blamed line did in that
run, the rule's own template, and a note about further faults.
"""

from hints.diagnosis.explanations.classification import classify_edit
from hints.diagnosis.explanations.composition import (
    describe_symptom,
    explain_finding,
    explains_cause,
    mention_other_faults,
)
from hints.diagnosis.explanations.suspects import explain_line

__all__ = [
    "classify_edit",
    "describe_symptom",
    "explain_finding",
    "explain_line",
    "explains_cause",
    "mention_other_faults",
]
