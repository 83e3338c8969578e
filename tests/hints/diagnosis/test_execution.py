import pytest

from challenge.submissions.diagnosis.code_diagnosis import create_runner
from hints.diagnosis.execution.cache import LruCache
from hints.diagnosis.execution.checking import is_correct
from hints.diagnosis.execution.executor import Executor, TestCase
from judge import Case, CaseKind, Spec


@pytest.fixture(scope="module")
def executor(sandbox):
    return Executor(create_runner(sandbox), prelude="")


@pytest.mark.parametrize(
    ("source", "call", "expected", "comparison", "should_pass"),
    [
        ("print('1e-3')", "", "0.001\n", "float", True),
        ("print(0.0011)", "", "0.001\n", "float", False),
        ("print('a  b')", "", "a b\n", "tokens", True),
        ("print('a  b')", "", "a b\n", "lines", False),
        ("print(input('Name: '))", "", "7\n", "exact", True),
        ("print(open(0).read().split()[0])\nexit()", "", "7\n", "lines", True),
        ("import sys\nprint(int(sys.stdin.buffer.readline()))", "", "7\n", "lines", True),
        ("print(7)\nexit(1)", "", "7\n", "lines", False),
        ("def f(): return 0.1 + 0.2", "f()", "0.3", "lines", True),
        ("def f(): return True", "f()", "1", "lines", False),
        ("def f(): return (1, 2)", "f()", "[1, 2]", "lines", False),
        ("from collections import Counter as f", "f('aa')", "{'a': 2}", "lines", True),
    ],
)
def test_harness_result_matches_judge_verdict(
    source, call, expected, comparison, should_pass, sandbox, executor
):
    text, is_call = call or "7\n", bool(call)
    kind = CaseKind.CALL if is_call else CaseKind.STDIN
    spec = Spec((Case("sample", text, expected, kind),), comparison=comparison)

    [report] = executor.run_cases(source, [TestCase(text, expected, is_call)])

    assert is_correct(report.result, expected, comparison) == should_pass
    assert sandbox.judge(source, spec).passed == should_pass


@pytest.mark.parametrize(
    "source",
    [
        "while True: pass",
        "while True:\n    try:\n        while True: pass\n    except: pass",
        "def f(n): return n and f(n - 1) + f(n - 1)\nf(90)",
    ],
)
def test_nonterminating_program_times_out_at_step_limit(source, executor):
    [report] = executor.run_cases(source, [TestCase("", "", False, step_limit=100)])

    assert report.result == ("timeout", "")
    assert 100 < report.step_count < 105


def test_job_resumes_after_report_output_limit(executor):
    variants = [[(6, 7, f"'{index}' * 300")] for index in range(120)]

    results_per_variant = executor.run_variants("print(0)\n", variants, [TestCase("", "", False)])

    assert results_per_variant == [[("output", str(index) * 300 + "\n")] for index in range(120)]


def test_harness_deletes_files_between_runs(executor):
    source = "with open('log', 'a') as log: log.write('x')\nprint(open('log').read())"

    reports = executor.run_cases(source, [TestCase("", "", False)] * 2)

    assert [report.result for report in reports] == [("output", "x\n")] * 2


def test_cache_evicts_least_recently_used_entry():
    cache = LruCache(max_size=2)
    cache.put("first", 1)
    cache.put("second", 2)
    cache.get("first")
    cache.put("third", 3)

    assert [cache.get(key) for key in ("first", "second", "third")] == [1, None, 3]
