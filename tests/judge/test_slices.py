import os
import subprocess
import sys

import pytest

from judge import Budget, Case, CaseKind, Checkpoint, Limits, Spec, Verdict
from judge.checkers import CHECKERS

CASES = tuple(Case(f"{number:03}", f"{number}\n", f"{number}\n") for number in range(200))
ECHO = "print(input())\n"


def build_busy_program(cpu_seconds):
    return f"import time\nwhile time.process_time() < {cpu_seconds}: pass\n{ECHO}"


@pytest.mark.parametrize(
    "source", [build_busy_program(0.04), f"import time\ntime.sleep(0.2)\n{ECHO}"]
)
def test_budget_limits_total_slice_time(sandbox, source):
    checkpoint = sandbox.judge_slice(source, Spec(CASES), Budget(0.5, total_seconds=0.1))
    assert isinstance(checkpoint, Checkpoint)
    assert 1 <= len(checkpoint.outcomes) < 10


def test_many_short_sleeps_exhaust_budget(sandbox):
    source = f"import time\ntime.sleep(0.005)\n{ECHO}"
    checkpoint = sandbox.judge_slice(source, Spec(CASES), Budget(total_seconds=0.1))
    assert len(checkpoint.outcomes) <= 50


def test_interrupted_case_has_no_outcome_and_restarts_with_full_limit(sandbox):
    source, spec = build_busy_program(0.08), Spec(CASES[:2])
    checkpoint = sandbox.judge_slice(source, spec, Budget(case_seconds=0.02))
    assert checkpoint == Checkpoint()
    assert sandbox.judge_slice(source, spec, Budget(), checkpoint).passed


@pytest.mark.parametrize(
    "source",
    [
        ECHO,
        "print(int(input()) % 3)",
        "print(1 // (int(input()) - 2))",
        "print(",
        "number = input()\nwhile number in '13': pass\nprint(number)",
    ],
)
def test_sliced_verdict_equals_unsliced_verdict(sandbox, source):
    spec = Spec((*CASES[:5], Case("sample", "7\n", "7\n")), limits=Limits(cpu_seconds=0.1))
    result, slice_count = Checkpoint(), 0
    while not isinstance(result, Verdict):
        result = sandbox.judge_slice(source, spec, Budget(total_seconds=0), result)
        slice_count += 1
    assert result == sandbox.judge(source, spec)
    assert slice_count == max(len(result.outcomes), 1)


def test_unknown_case_kind_is_rejected():
    with pytest.raises(ValueError, match="kind must be a CaseKind, not True"):
        Case("1", "f()", "1", True)


def test_every_case_kind_has_a_checker():
    assert set(CHECKERS) == set(CaseKind)


@pytest.mark.usefixtures("sandbox")
def test_background_sandbox_uses_batch_scheduler_and_min_niceness():
    script = """
import os, psutil, judge
os.nice(max(3 - os.nice(0), 0))
with judge.Judge() as background:
    background.check()
    child = psutil.Process().children(recursive=True)[-1]
    print(os.sched_getscheduler(child.pid), child.nice())
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == [str(os.SCHED_BATCH), str(max(5, os.nice(0)))]
