import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenge.submissions.diagnosis.code_diagnosis import create_runner, diagnose_code
from hints.diagnosis.engine import diagnose
from hints.diagnosis.inputs import Question
from judge import Case, CaseKind, Limits, Spec
from tests.hints.diagnosis.corpus import load_faulty_programs, load_question

SECRET = "zanzibar"
SHOUT = Question(
    Spec(
        (
            Case("sample", "shout('hi', 1)", "'HI'", CaseKind.CALL),
            Case("1", f"shout('{SECRET}', 3)", f"'{SECRET.upper()}'", CaseKind.CALL),
        ),
        limits=Limits(cpu_seconds=0.1),
    ),
    ("string-methods",),
    "def shout(word, volume):\n    return word.upper()\n",
)
OFF_BY_ONE = """\
def power(base, times):
    result = 1
    for _ in range(1, times):
        result *= base
    return result
"""


def test_diagnose_returns_no_topics_for_passing_program(diagnose_program):
    assert diagnose_program(SHOUT, SHOUT.solution).topics == ()


def test_search_locates_line_with_higher_confidence_than_static_analysis(diagnose_program):
    static_diagnosis = diagnose_program("power", OFF_BY_ONE, search=False)
    search_diagnosis = diagnose_program("power", OFF_BY_ONE)

    assert static_diagnosis.confidence < search_diagnosis.confidence
    assert (search_diagnosis.topics[0], search_diagnosis.line, search_diagnosis.is_from_tags) == (
        "range",
        3,
        False,
    )


def test_diagnose_without_evidence_returns_no_line_and_failing_sample(diagnose_program):
    steps = "".join(f"    step{index} = step{index - 1} + base\n" for index in range(1, 9))
    code = f"def power(base, times):\n    step0 = times\n{steps}    return step8\n"

    diagnosis = diagnose_program("power", code, search=False)

    assert (diagnosis.line, diagnosis.confidence) == (None, 0)
    counterexample = diagnosis.counterexample
    assert (counterexample.input, counterexample.expected, counterexample.actual) == (
        "power(2, 3)",
        "8",
        "19",
    )


def test_sole_difference_from_solution_is_located_without_search(diagnose_program):
    code = "def power(a, n):\n    if n == 0:\n        return 1\n    return a + power(a, n - 1)\n"

    diagnosis = diagnose_program("power", code, search=False)

    assert (diagnosis.mistake, diagnosis.line) == ("wrong-recursion", 4)


def test_classmate_program_supplies_repair_but_is_not_quoted(diagnose_program):
    template = "def power(base, times):\n    {0} = {1}\n    return {0} * base ** times // 371\n"
    cases = (
        Case("sample", "power(2, 3)", "8", CaseKind.CALL),
        Case("1", "power(30, 2)", "900", CaseKind.CALL),
    )
    classmates = ["def broken(:", template.format("mine", "7 * 53")]

    diagnosis = diagnose_program(
        Question(Spec(cases)), template.format("scale", "7 * 5"), classmates=classmates
    )

    assert diagnosis.line == 2
    assert "mine" not in diagnosis.message
    assert "53" not in diagnosis.message


@pytest.mark.parametrize(
    "leaking_statement",
    [
        "raise NameError(f\"name '{word}' is not defined\")",
        "raise TypeError(f\"'{word}' object is not callable\")",
        "raise TypeError(f\"unsupported operand type(s) for +: '{word}' and 'int'\")",
        "raise AttributeError(f\"'str' object has no attribute '{word}'\")",
        "raise type(word, (Exception,), {})(word)",
        "return type(word, (), {})()",
        "return int(word)",
        "return {}[word]",
        "return word",
    ],
)
def test_diagnosis_does_not_leak_hidden_case_values(leaking_statement, diagnose_program):
    code = (
        "def shout(word, _):\n    if len(word) < 8:\n        return word.upper()\n"
        f"    {leaking_statement}\n"
    )

    diagnosis = diagnose_program(SHOUT, code)

    assert diagnosis.topics
    assert SECRET not in repr(diagnosis).lower()


def test_jobs_omit_expected_results_and_trace_jobs_omit_hidden_inputs(sandbox):
    jobs = []

    def record_job(program, stdin):
        jobs.append(stdin)
        return create_runner(sandbox)(program, stdin)

    code = "def shout(word, volume):\n    return word.title()\n"
    diagnosis = diagnose(code, SHOUT, sandbox.judge(code, SHOUT.spec), record_job)

    assert SECRET.upper() not in "".join(jobs)
    student_trace_job, repaired_trace_job = jobs[-2:]
    assert json.loads(student_trace_job)["tasks"][0][0] == diagnosis.counterexample.input
    assert SECRET not in student_trace_job + repaired_trace_job
    assert "upper" not in student_trace_job


def test_solution_runs_are_cached_between_diagnoses(sandbox):
    sources = []

    def record_source(program, stdin):
        sources.append(json.loads(stdin)["source"])
        return create_runner(sandbox)(program, stdin)

    question = Question(SHOUT.spec, (), SHOUT.solution.replace("word", "uncached"))
    code = "def shout(word, volume):\n    return word.title()\n"
    verdict = sandbox.judge(code, question.spec)
    first_diagnosis = diagnose(code, question, verdict, record_source)
    assert any("uncached" in source for source in sources)
    sources.clear()

    assert diagnose(code, question, verdict, record_source) == first_diagnosis
    assert not any("uncached" in source for source in sources)


def test_diagnose_locates_forbidden_name(diagnose_program):
    diagnosis = diagnose_program("best-scores", "def best(a, n):\n    return sorted(a)[::-1][:n]\n")

    assert (diagnosis.mistake, diagnosis.line, diagnosis.confidence) == ("forbidden-name", 2, 1)


def test_search_completes_despite_nonterminating_edits(diagnose_program):
    code = """\
def power(base, times):
    result = 1
    done = 0
    while done <= times:
        result = result * base
        done = done + 1
    return result
"""
    first_diagnosis, second_diagnosis = (
        diagnose_program("power", code),
        diagnose_program("power", code),
    )

    assert (first_diagnosis.topics[0], first_diagnosis.line) == ("while-loops", 4)
    assert first_diagnosis == second_diagnosis


@pytest.mark.parametrize(
    "sandbox_output", ["", "nonsense", "[[1]]\n[[2]]", "[" * 100_000, "[0,[]]\n"], ids=len
)
def test_malformed_sandbox_report_falls_back_to_static_diagnosis(sandbox_output, sandbox):
    question = load_question(sandbox, "power")
    verdict = sandbox.judge(OFF_BY_ONE, question.spec)

    diagnosis = diagnose(OFF_BY_ONE, question, verdict, lambda program, stdin: sandbox_output)

    assert diagnosis == diagnose(OFF_BY_ONE, question, verdict)


def test_search_exception_falls_back_to_static_diagnosis(sandbox, monkeypatch, caplog):
    question = load_question(sandbox, "power")
    verdict = sandbox.judge(OFF_BY_ONE, question.spec)
    monkeypatch.setattr("hints.diagnosis.analysis.search_program", lambda *_: 1 / 0)

    diagnosis = diagnose_code(OFF_BY_ONE, question, verdict, sandbox)

    assert diagnosis == diagnose(OFF_BY_ONE, question, verdict)
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(
    "code",
    [
        "x = " + "(" * 5000 + ")" * 5000,
        "x = " + "-" * 9000 + "1",
        "x = " + "+".join(["1"] * 5000),
        "x = y" + ".z" * 5000,
        "x = 0x" + "f" * 6000,
        "x = 1\n" * 15_000,
        "if a: pass\n" + "elif a: pass\n" * 1000,
        "\0",
    ],
    ids=lambda code: repr(code[:12]),
)
def test_oversized_or_deeply_nested_program_falls_back_to_question_tags(code):
    diagnosis = diagnose(code, SHOUT, None)

    assert (diagnosis.topics, diagnosis.is_from_tags) == (SHOUT.topics, True)


@pytest.mark.parametrize("code", ["", "# nothing yet\n", "pass\n"])
def test_empty_program_counterexample_reports_name_error(code, diagnose_program):
    assert diagnose_program(SHOUT, code).counterexample.actual.startswith("NameError")


def test_diagnose_imports_no_numerical_library():
    script = (
        "import sys\nfrom hints.diagnosis.engine import *\nfrom judge import Spec\n"
        "diagnose('print(1)', Question(Spec()), None)\n"
        "print({'sklearn', 'numpy', 'django'} & sys.modules.keys())"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@given(st.data())
@pytest.mark.slow
def test_program_with_swapped_line_gets_topics_and_line_in_range(sandbox, data):
    faulty_program, donor_program = (
        data.draw(st.sampled_from(load_faulty_programs())) for _ in range(2)
    )
    lines = faulty_program.code.splitlines()
    index = data.draw(st.integers(0, len(lines) - 1))
    indent = lines[index][: -len(lines[index].lstrip())]
    lines[index] = indent + data.draw(st.sampled_from(donor_program.code.splitlines())).lstrip()
    code, question = "\n".join(lines), load_question(sandbox, faulty_program.question)
    verdict = sandbox.judge(code, question.spec, stop_at_first_failure=True)

    diagnosis = diagnose(code, question, verdict, create_runner(sandbox))

    assert bool(diagnosis.topics) != verdict.passed
    assert diagnosis.line is None or 1 <= diagnosis.line <= len(lines)
    assert 0 <= diagnosis.confidence <= 1
