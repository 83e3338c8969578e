"""Validate a course's solutions and wrong programs with the judge."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import shorten

from challenge.common.exceptions import UserError
from challenge.courses.course_format import CourseFormatError, FileError, QuestionDefinition
from judge import Case, Judge, JudgeFault, Outcome, Spec, Verdict


class SolutionFailedError(CourseFormatError):
    """The files are well formed, but a solution fails one of its cases."""


def validate_solutions(
    questions: Iterable[QuestionDefinition],
    timeout_seconds: float = math.inf,
    *,
    earlier_errors: Sequence[FileError] = (),
) -> str:
    """Judge the solutions of `questions`, and raise `CourseFormatError` if any fails.

    `earlier_errors` are included in the exception. Return a warning if judging was incomplete, and
    otherwise an empty string.
    """
    deadline = time.monotonic() + timeout_seconds
    errors: list[FileError] = []
    warning = ""
    try:
        with Judge() as judge:
            for question in questions:
                errors += find_solution_errors(judge, question, deadline)
    except (JudgeFault, TimeoutError) as error:
        warning = f"Not every solution was judged. {error}"
    if earlier_errors:
        raise CourseFormatError([*earlier_errors, *errors])
    if errors:
        raise SolutionFailedError(errors)
    return warning


def find_solution_errors(
    judge: Judge, question: QuestionDefinition, deadline: float = math.inf
) -> list[FileError]:
    for case in _iter_cases_until(deadline, question.spec.cases):
        spec = replace(question.spec, cases=(case,))
        verdict = judge.judge(question.solution, spec)
        if not verdict.passed:
            error = _get_first_failure(verdict).error
            line_number = error.frames[-1].line if error and error.frames else None
            solution_path = f"questions/{question.slug}/solution.py"
            return [
                FileError(
                    solution_path,
                    line_number,
                    f"The solution fails. {describe_first_failure(verdict, spec)}",
                )
            ]
    return []


def find_wrong_program_errors(judge: Judge, question: QuestionDefinition) -> list[FileError]:
    message = "This wrong program passes every case. Add a case that catches it."
    return [
        FileError(f"questions/{question.slug}/wrong/{program.name}.py", None, message)
        for program in question.wrong
        if judge.judge(program.source, question.spec, stop_at_first_failure=True).passed
    ]


def compute_expected_answers(question: QuestionDefinition, timeout_seconds: float) -> list[str]:
    """Return the solution's output or return value for each case of `question`."""
    cases = _iter_cases_until(time.monotonic() + timeout_seconds, question.spec.cases)
    try:
        with Judge() as judge:
            return [_compute_answer(judge, question, case) for case in cases]
    except (JudgeFault, TimeoutError) as error:
        raise UserError(f"The answers were not filled in. {error}") from error


def describe_first_failure(verdict: Verdict, spec: Spec) -> str:
    """Return a description of the first failed case in `verdict`.

    The text can quote hidden cases of `spec`, so it is for staff only.
    """
    outcome = _get_first_failure(verdict)
    prefix = f"Case {outcome.case}: " if outcome.case else ""
    if difference := outcome.difference:
        expected, actual = _quote_line(difference.expected), _quote_line(difference.actual)
        return f"{prefix}line {difference.line} of the output is {actual}, not {expected}."
    for case in spec.cases:
        if case.name == outcome.case and case.is_call and outcome.value is not None:
            call, value, expected = map(_truncate_text, [case.given, outcome.value, case.expected])
            return f"{prefix}{call} gives {value}, not {expected}."
    return prefix + _describe_error(outcome)


def _compute_answer(judge: Judge, question: QuestionDefinition, case: Case) -> str:
    outcome = judge.run(question.solution, question.spec, case.given, kind=case.kind)
    if outcome.kind != "passed":
        raise UserError(
            f"The solution fails. Case {case.name}: {_describe_error(outcome)}", "solution"
        )
    if outcome.shortened:
        raise UserError(f"The answer in case {case.name} is too long to be filled in here.")
    return (outcome.value or "") if case.is_call else outcome.output


def _iter_cases_until(deadline: float, cases: Iterable[Case]) -> Iterator[Case]:
    for case in cases:
        if time.monotonic() > deadline:
            raise TimeoutError("Running the cases takes too long for a web page.")
        yield case


def _get_first_failure(verdict: Verdict) -> Outcome:
    failures = (outcome for outcome in verdict.outcomes if outcome.kind != "passed")
    return next(failures, Outcome(verdict.kind, error=verdict.error))


def _describe_error(outcome: Outcome) -> str:
    description_parts = [outcome.error.type, outcome.error.message] if outcome.error else []
    description = ": ".join(filter(None, description_parts)) or outcome.kind.replace("-", " ")
    # The program controls this text, so strip terminal control characters.
    return "".join(filter(str.isprintable, shorten(description, 300)))


def _quote_line(line: str | None) -> str:
    return "nothing" if line is None else _truncate_text(repr(line))


def _truncate_text(text: str) -> str:
    return "".join(filter(str.isprintable, text[:80])) + "…" * (len(text) > 80)
