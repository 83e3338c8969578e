"""Builds the counterexample that a diagnosis shows: a sample or a generated input."""

from hints.diagnosis.findings import Counterexample
from hints.diagnosis.inputs import Error, Question, Verdict
from hints.diagnosis.observations import Example

MAX_SAMPLE_LENGTH = 4_000
TIMEOUT = "The program did not finish."


def convert_example(example: Example, line: int | None) -> Counterexample:
    """Convert `example`, with the variables at the first divergence or last execution of `line`."""
    trace, divergence = example.trace, example.divergence
    steps = trace.get_steps(line or 0)
    if divergence and divergence.step.line == line:
        steps = [divergence.step]
    return Counterexample(
        example.input,
        example.expected,
        actual=TIMEOUT if trace.error == "timeout" else trace.error or trace.result,
        is_call=example.is_call,
        line=line if steps else None,
        variables=tuple(steps[-1].after.items()) if steps else (),
    )


def find_failing_sample(question: Question, verdict: Verdict | None) -> Counterexample | None:
    """Return the shortest sample of `question` that fails in `verdict`, without running code."""
    if not verdict or verdict.kind == "forbidden":
        return None
    failures = {outcome.case: outcome for outcome in verdict.outcomes if outcome.kind != "passed"}
    samples = [
        case
        for case in question.spec.cases
        if case.is_sample and (verdict.error or case.name in failures)
        if len(case.given) + len(case.expected) <= MAX_SAMPLE_LENGTH
    ]
    if not (case := min(samples, key=lambda case: len(case.given), default=None)):
        return None
    if error := verdict.error or failures[case.name].error:
        actual = _format_error(error)
    else:
        outcome = failures[case.name]
        actual = outcome.value or "" if case.is_call else outcome.output
    return Counterexample(case.given, case.expected, actual, case.is_call)


def _format_error(error: Error) -> str:
    return f"{error.type}: {error.message}" if error.type else error.message
