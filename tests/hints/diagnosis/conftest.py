import pytest

from challenge.submissions.diagnosis.code_diagnosis import create_runner
from hints.diagnosis.engine import diagnose
from tests.hints.diagnosis.corpus import load_question


@pytest.fixture(scope="module")
def diagnose_program(sandbox):
    """Return a function that judges and diagnoses `code` for a `Question` or its corpus name."""

    def judge_and_diagnose(question, code, search=True, classmates=()):
        if isinstance(question, str):
            question = load_question(sandbox, question)
        run = create_runner(sandbox) if search else None
        return diagnose(code, question, sandbox.judge(code, question.spec), run, classmates)

    return judge_and_diagnose
