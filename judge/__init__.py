"""Run a Python program in a sandbox and return a verdict. Imports nothing from the site."""

from judge.exceptions import JudgeFault, JudgeUnavailable
from judge.judging import Judge
from judge.outputs import find_output_difference
from judge.redaction import for_student
from judge.slices import Budget, Checkpoint
from judge.spec import Case, CaseKind, Comparison, Limits, Spec
from judge.values import parse_expected_value
from judge.verdicts import NO_MORE_INPUT, Difference, Error, Frame, Kind, Outcome, Variable, Verdict

__all__ = [
    "NO_MORE_INPUT",
    "Budget",
    "Case",
    "CaseKind",
    "Checkpoint",
    "Comparison",
    "Difference",
    "Error",
    "Frame",
    "Judge",
    "JudgeFault",
    "JudgeUnavailable",
    "Kind",
    "Limits",
    "Outcome",
    "Spec",
    "Variable",
    "Verdict",
    "find_output_difference",
    "for_student",
    "parse_expected_value",
]
