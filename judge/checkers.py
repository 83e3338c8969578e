"""Checks an execution against its case's expected result, outside the sandbox."""

from collections.abc import Callable
from dataclasses import replace

from judge.exceptions import JudgeFault
from judge.outputs import find_output_difference
from judge.reports import Execution, sanitize_text
from judge.spec import Case, CaseKind, Spec
from judge.values import is_expected_value
from judge.verdicts import Outcome

type Checker = Callable[[Execution, Case, Spec], Outcome]


def check_execution(execution: Execution, case: Case, spec: Spec) -> Outcome:
    """Return the outcome of `execution` for `case`, preserving any execution error."""
    if execution.outcome.kind != "passed":
        return execution.outcome
    return CHECKERS[case.kind](execution, case, spec)


def _check_output(execution: Execution, case: Case, spec: Spec) -> Outcome:
    # An undecodable byte must not equal the replacement character in `case.expected`.
    actual = execution.stdout.decode(errors="surrogateescape")
    difference = find_output_difference(case.expected, actual, spec.comparison)
    if difference is None:
        return execution.outcome
    if difference.actual:
        difference = replace(difference, actual=sanitize_text(difference.actual))
    return replace(execution.outcome, kind="wrong-answer", difference=difference)


def _check_return_value(execution: Execution, case: Case, spec: Spec) -> Outcome:
    try:
        is_correct = is_expected_value(case.expected, execution.encoded_value)
    except ValueError as error:
        raise JudgeFault(f"Invalid expected value: {error}.") from error
    return execution.outcome if is_correct else replace(execution.outcome, kind="wrong-answer")


CHECKERS: dict[CaseKind, Checker] = {
    CaseKind.STDIN: _check_output,
    CaseKind.CALL: _check_return_value,
}
