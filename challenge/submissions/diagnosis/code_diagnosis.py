"""Connects the diagnosis engine to the judge. It needs no database."""

import logging
from collections.abc import Sequence

from hints.diagnosis.findings import Diagnosis
from hints.diagnosis.inputs import Question, Run
from judge import Judge, JudgeFault, Limits, Spec, Verdict

# The pages import this module to request a search, and have no use for the rules.
lazy from hints.diagnosis.engine import diagnose

logger = logging.getLogger(__name__)

MAX_CLASSMATES = 20
"""The number of passing programs that a diagnosis is given."""
SEARCH_SPEC = Spec(limits=Limits(cpu_seconds=1.5, output_kb=1024))
"""A backstop for each harness process, which counts its own steps and stops well before it."""


def diagnose_code(
    code: str,
    question: Question,
    verdict: Verdict | None,
    judge: Judge | None = None,
    passing_programs: Sequence[str] = (),
) -> Diagnosis:
    """Return the diagnosis of `code`, with a search only if `judge` is not None.

    On an exception, fall back to static analysis and then to `question.topics`.
    """
    try:
        runner = create_runner(judge) if judge else None
        return diagnose(code, question, verdict, runner, passing_programs)
    except JudgeFault:
        raise
    except Exception:
        logger.exception("Could not diagnose a program")
    if judge:
        return diagnose_code(code, question, verdict)
    return Diagnosis(question.topics, is_from_tags=True)


def create_runner(judge: Judge) -> Run:
    return lambda program, stdin: judge.run(program, SEARCH_SPEC, stdin).output
