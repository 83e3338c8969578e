"""A stateless program's cases share a process, with no observable difference."""

import json
from dataclasses import replace

import pytest

from judge import Case, CaseKind, Limits, Spec
from judge.sandbox import Sandbox
from tests.judge.test_real_programs import read_spec

CASES = tuple(Case(f"sample{index}", f"{index}\nunread\n", f"{index}\n") for index in range(4))


@pytest.fixture
def case_pids(monkeypatch):
    """Return a list that collects the pid of the process that runs each case."""
    pids = []
    receive_child_pid = Sandbox._receive_child_pid

    def record_pid(sandbox, child):
        receive_child_pid(sandbox, child)
        pids.append(child.pid)

    monkeypatch.setattr(Sandbox, "_receive_child_pid", record_pid)
    return pids


def judge_cases_separately(judge, source, spec):
    verdicts = [judge.judge(source, replace(spec, cases=(case,))) for case in spec.cases]
    return {outcome.case: outcome for verdict in verdicts for outcome in verdict.outcomes}


def index_outcomes_by_case(verdict):
    return {outcome.case: outcome for outcome in verdict.outcomes}


@pytest.mark.parametrize(
    "source",
    [
        "print(input('Number? '))",
        "a = []\ndef note(n, b=[]):\n a.append(n); b.append(n); print(a, b)\nnote(input())",
        "try: count += 1\nexcept NameError: count = 0\nprint(count)",
        "print(input()); exit()",
        "lazy import math\nn: int = int(input())\nprint(math.isqrt(n))",
        "print(input(), end=''); 1 / 0",
        "def f(n):\n try: return f(n + 1)\n except RecursionError: return n\nprint(f(0)); 1 / 0",
        "from math import *\nimport functools\nprint(functools.cache(sqrt)(int(input())))",
        "def late():\n try: yield\n finally: print('closed')\nkept = late(); next(kept)",
    ],
)
def test_stateless_program_reuses_one_process(isolated_judge, case_pids, source):
    verdict = isolated_judge.judge(source, Spec(CASES))

    assert len(set(case_pids)) == 1
    assert index_outcomes_by_case(verdict) == judge_cases_separately(
        isolated_judge, source, Spec(CASES)
    )


@pytest.mark.parametrize(
    "source",
    [
        "import math\nprint(math.pi); math.pi = 3",
        "import math\nprint(math.pi); del math.pi",
        "import math\nprint(math.pi); setattr(math, 'pi', 3)",
        "import math\nprint(math.pi); vars(math)['pi'] = 3",
        "import math\nprint(math.pi); math.__dict__['pi'] = 3",
        "import math\ndef change():\n def inner(): math.pi = 3\n inner()\nprint(math.pi); change()",
        "import math\nprint(math.pi); exec('math.pi = 3')",
        "import sys\nprint(sys.getrecursionlimit()); sys.setrecursionlimit(50)",
        "import decimal\nprint(decimal.Decimal(1) / 3); decimal.setcontext(decimal.Context(2))",
        "with open('log', 'a+') as log: log.write('x'); print(log.tell())",
        "print(input() is 'a')",
        "import collections\nsys = collections.abc.sys\nprint(sys.argv); sys.argv.append('x')",
        "import math\nprint(math.pi)\ntry: '{0.__dict__.no}'.format(math)\n"
        "except AttributeError as error: error.obj['pi'] = 3",
    ],
)
def test_stateful_program_gets_new_process_per_case(sandbox, case_pids, source):
    sandbox.check()
    case_pids.clear()
    verdict = sandbox.judge(source, Spec(CASES))

    assert len(set(case_pids)) == len(CASES)
    assert index_outcomes_by_case(verdict) == judge_cases_separately(sandbox, source, Spec(CASES))


def test_module_mutation_in_prelude_or_call_does_not_affect_other_cases(sandbox):
    source = "import math\ndef pi(): return round(math.pi)"
    calls = ("pi()", "setattr(math, 'pi', 9) or 3", "pi()")
    cases = tuple(
        Case(str(index), call, "3", kind=CaseKind.CALL) for index, call in enumerate(calls)
    )
    assert sandbox.judge(source, Spec(cases)).passed

    cases = tuple(Case(str(index), "pi()", "4", kind=CaseKind.CALL) for index in range(3))
    assert sandbox.judge(source, Spec(cases, prelude="import math\nmath.pi += 1")).passed


def test_limits_apply_per_case(sandbox):
    source = """
n = int(input())
if n == 1:
    while True: pass
if n == 2:
    bytes(10**9)
print(n)
"""
    verdict = sandbox.judge(source, Spec(CASES, limits=Limits(cpu_seconds=0.05)))
    kinds = [outcome.kind for outcome in verdict.outcomes]
    assert kinds == ["passed", "time-limit", "memory-limit", "passed"]


def test_cpu_time_does_not_accumulate_across_cases(sandbox):
    cases = tuple(Case(str(index), "", "") for index in range(60))
    spec = Spec(cases, limits=Limits(cpu_seconds=0.03))
    assert sandbox.judge("for _ in range(60_000): pass", spec).passed


def test_submissions_never_share_process(sandbox, case_pids):
    sandbox.check()
    case_pids.clear()
    for _ in range(2):
        sandbox.judge("print('wrong')", Spec(CASES), stop_at_first_failure=True)
    assert len(set(case_pids)) == 2


@pytest.mark.parametrize("question", ["question_1", "question_2", "question_3"])
def test_process_reuse_preserves_outcomes_of_real_programs(sandbox, real_data_directory, question):
    spec = read_spec(real_data_directory / "refactory/course/questions" / question)
    with (real_data_directory / "refactory/programs.jsonl").open(encoding="utf-8") as lines:
        programs = [row["code"] for row in map(json.loads, lines) if row["question"] == question]

    for source in programs[::25]:
        verdict = sandbox.judge(source, spec, stop_at_time_limit=True)
        if all(outcome.kind in ("passed", "wrong-answer") for outcome in verdict.outcomes):
            assert index_outcomes_by_case(verdict) == judge_cases_separately(sandbox, source, spec)
