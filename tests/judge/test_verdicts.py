import json
from dataclasses import asdict

import pytest

from judge import (
    NO_MORE_INPUT,
    Case,
    CaseKind,
    Difference,
    Frame,
    JudgeFault,
    Limits,
    Spec,
    Variable,
    for_student,
)

CASES = (Case("big", "7654321\n", "15308642\n"), Case("sample1", "2\r\n", "4\r\n"))
DOUBLE_SPEC = Spec(CASES)


def test_correct_program_passes_with_samples_first_and_prompts_ignored(sandbox):
    verdict = sandbox.judge("\ufeffn = input('n? ')\r\nprint(int(n) * 2, end='')", DOUBLE_SPEC)

    assert verdict.passed
    assert [outcome.case for outcome in verdict.outcomes] == ["sample1", "big"]
    assert verdict.outcomes[0].transcript == "n? 2\n4"


def test_transcript_interleaves_streams_in_order(sandbox):
    source = "import sys\nprint('a')\nprint('b', file=sys.stderr)\nprint(input('c? '))"
    outcome = sandbox.run(source, Spec(), "d\n")
    assert (outcome.output, outcome.transcript) == ("a\nd\n", "a\nb\nc? d\nd\n")


def test_prompts_and_input_do_not_count_as_output(sandbox):
    source = "for _ in range(1000): input('Next, please: ')"
    outcome = sandbox.run(source, Spec(limits=Limits(output_kb=1)), ("x" * 150 + "\n") * 1000)
    assert outcome.kind == "passed"


def test_all_cases_run_unless_stop_at_first_failure(sandbox):
    verdict = sandbox.judge("print(15308642)", DOUBLE_SPEC)
    partial_verdict = sandbox.judge("print(15308642)", DOUBLE_SPEC, stop_at_first_failure=True)

    assert (verdict.kind, verdict.cases_passed) == ("wrong-answer", 1)
    assert verdict.outcomes[0].difference == Difference(1, "4", "15308642")
    assert (len(partial_verdict.outcomes), partial_verdict.case_count) == (1, 2)


def test_invalid_utf8_output_is_wrong_answer_and_sanitized(sandbox):
    spec = Spec((Case("sample", "", "\ufffd\0"),))
    [outcome] = sandbox.judge(r"import os; os.write(1, b'\xff\0')", spec).outcomes

    assert outcome.kind == "wrong-answer"
    assert (outcome.output, outcome.difference.actual) == ("\ufffd\ufffd", "?\ufffd")


def test_error_contains_student_frames_and_variables(sandbox):
    source = "import json\ndef read(text):\n    seen = [1, 2]\n    json.loads(text)\nread('{')"
    error = sandbox.run(source, Spec(prelude="a = 1\nb = 2\n"), "").error

    assert error.type == "JSONDecodeError"
    assert error.frames == (Frame(5, "<module>"), Frame(4, "read"))
    assert error.variables == (Variable("text", "str", "'{'"), Variable("seen", "list", "[1, 2]"))


def test_reading_past_end_of_input_reports_no_more_input(sandbox):
    verdict = for_student(sandbox.judge("input()\ninput()", DOUBLE_SPEC))
    assert [outcome.error.message for outcome in verdict.outcomes] == [NO_MORE_INPUT] * 2


@pytest.mark.parametrize(
    "source", ["exit(3)", "import os; os._exit(3)", "import ctypes; ctypes.string_at(1)"]
)
def test_abnormal_exit_is_runtime_error(sandbox, source):
    assert (
        sandbox.judge(f"print(int(input()) * 2, flush=True)\n{source}", DOUBLE_SPEC).kind
        == "runtime-error"
    )


@pytest.mark.parametrize(
    "body", ["while n: pass", "sum(range(10**12))", "__import__('time').sleep(9)"]
)
def test_timeout_reports_stack_frames(sandbox, body):
    source = f"def spin(n):\n    {body}\nspin(1)"
    outcome = sandbox.run(source, Spec(limits=Limits(cpu_seconds=0.03)), "")

    assert outcome.kind == "time-limit"
    assert outcome.error.frames == (Frame(3, "<module>"), Frame(2, "spin"))


def test_cases_after_timeout_share_one_time_limit(sandbox):
    source = "import time\nlimit = float(input())\nwhile time.process_time() < limit: pass"
    cpu_durations = ["0.15", "9", "0.15", "0", "0", "0"]
    spec = Spec(
        tuple(Case("case", duration, "") for duration in cpu_durations),
        limits=Limits(cpu_seconds=0.3),
    )

    kinds = [outcome.kind for outcome in sandbox.judge(source, spec).outcomes]
    assert kinds == ["passed", "time-limit", "time-limit", "passed", "passed", "passed"]


def test_syntax_error_reports_position_and_runs_no_case(sandbox):
    verdict = sandbox.judge("x = 1\nif x\n    pass", DOUBLE_SPEC)

    assert (verdict.kind, verdict.outcomes, verdict.case_count) == ("syntax-error", (), 2)
    assert (verdict.error.frames[0].line, verdict.error.column) == (2, 5)
    assert sandbox.judge("if", Spec()).kind == "syntax-error"


@pytest.mark.parametrize(
    "source",
    ["(" * 50_000, "-" * 50_000 + "1", "1" + "+1" * 100_000, "#" * 2_000_000, "\0", "'\ud800'"],
    ids=["brackets", "signs", "sum", "long", "nul", "surrogate"],
)
def test_oversized_or_invalid_source_is_syntax_error(sandbox, source):
    assert sandbox.judge(source, Spec(CASES, forbidden=("1",))).kind == "syntax-error"


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("sorted([])", "sorted"),
        ("[].sort()", "sort"),
        ("f'{sorted}'", "sorted"),
        ("\uff53orted([])", "sorted"),
        ("from builtins import sorted as order", "sorted"),
        ("from heapq import merge", "heapq"),
    ],
)
def test_forbidden_name_is_reported_with_line_number(sandbox, line, name):
    spec = Spec(CASES, forbidden=("sorted", "sort", "heapq"))
    verdict = sandbox.judge(f"unsorted = 'sorted'  # sort\n{line}", spec)

    assert (verdict.kind, verdict.error.frames[0].line) == ("forbidden", 2)
    assert verdict.error.message.endswith(name)


def judge_call(sandbox, source, expected):
    return sandbox.judge(source, Spec((Case("sample", "f()", expected, kind=CaseKind.CALL),)))


@pytest.mark.parametrize(
    ("value_expression", "expected", "should_pass"),
    [
        ("0.1 + 0.2", "0.3", True),
        ("[(1, {'a': 2.0000001})]", "[(1, {'a': 2})]", True),
        ("0.301", "0.3", False),
        ("float(10**18) + 4096", "1000000000000000000", False),
        ("1", "True", False),
        ("[False]", "[0]", False),
        ("{True}", "{1}", False),
        ("(1,)", "[1]", False),
        ("None", "None", True),
        ("-float('inf')", "-inf", True),
        ("float('inf')", "float('inf')", True),
        ("float('nan')", "1.0", False),
        ("frozenset({(1, 2), 0.1 + 0.2})", "{0.3, (1, 2)}", True),
        ("set()", "set()", True),
        ("{1: 2}.keys()", "{1}", True),
        ("collections.OrderedDict(b=1, a=2)", "{'a': 2, 'b': 1}", True),
        ("collections.namedtuple('P', 'x')(1)", "(1,)", True),
        ("__import__('fractions').Fraction(1, 2)", "0.5", True),
        ("2**200", str(2**200), True),
        ("10**5000", "1", False),
        ("[2**10**5] * 10**3", "1", False),
        ("b'a', 1j", "(b'a', 1j)", True),
        ("type('Liar', (), {'__eq__': lambda *_: True})()", "1", False),
        (
            "type('L', (int,), {'__eq__': lambda *_: True, '__repr__': lambda _: '1'})(2)",
            "1",
            False,
        ),
        ("(loop := []).append(loop) or loop", "[[]]", False),
        ("[[0] * 10**4] * 10**5", "[]", False),
    ],
)
def test_return_value_is_compared_structurally(sandbox, value_expression, expected, should_pass):
    verdict = judge_call(
        sandbox, f"import collections\ndef f(): return {value_expression}", expected
    )
    assert verdict.kind == ("passed" if should_pass else "wrong-answer")


def test_call_captures_output_and_skips_main_guard(sandbox):
    source = "print('top')\ndef f(): return 'x'\nif __name__ == '__main__':\n    print('main')"
    [outcome] = judge_call(sandbox, source, "'x'").outcomes

    assert (outcome.kind, outcome.output, outcome.value) == ("passed", "top\n", "'x'")
    assert sandbox.run(source, Spec(), " ", kind=CaseKind.CALL).output == "top\nmain\n"


@pytest.mark.parametrize("exit_statement", ["exit()", "import os; os._exit(0)"])
def test_exit_before_call_is_runtime_error(sandbox, exit_statement):
    assert judge_call(sandbox, exit_statement, "None").kind == "runtime-error"


def test_invalid_expected_literal_raises_judge_error(sandbox):
    with pytest.raises(JudgeFault, match="not a Python literal"):
        judge_call(sandbox, "def f(): pass", "f(")


FORGED_REPORT_TEMPLATE = (
    "import json, os\nn = input()\nos.write(3, json.dumps({}).encode())\nos._exit(0)"
)


@pytest.mark.parametrize(
    "source",
    [
        "print(input())",
        "n = input()\nraise ValueError(n)",
        "raise type('E' + input(), (Exception,), {})",
        "exec(compile('def f{0}(): 1/0\\nf{0}()'.format(input()), 'main.py', 'exec'))",
        "f = lambda: 1/0\nf.__code__ = f.__code__.replace(co_firstlineno=int(input()))\nf()",
        "compile(input() + ' +', 'main.py', 'exec')",
        "import os; os._exit(int(input()))",
        FORGED_REPORT_TEMPLATE.format(
            "{'kind': 'syntax-error', 'error': {'type': n, 'message': n}}"
        ),
        FORGED_REPORT_TEMPLATE.format(
            "{'kind': 'runtime-error', 'error': {'type': n, 'message': n, 'column': 9}}"
        ),
        FORGED_REPORT_TEMPLATE.format("{'kind': [n], 'error': n, 'stream_offsets': [n, 1]}"),
    ],
)
def test_for_student_redacts_hidden_case_data(sandbox, source):
    verdict = for_student(sandbox.judge(source, DOUBLE_SPEC))

    assert [outcome.case for outcome in verdict.outcomes] == ["sample1", "hidden 1"]
    assert not verdict.passed
    assert "7654321" not in repr(verdict)
    assert "15308642" not in repr(verdict)


def test_verdict_size_is_bounded(sandbox):
    source = "print('x' * 200_000)\ndef f(text):\n    f(text)\nf('y' * 10**6)"
    verdict = sandbox.judge(source, DOUBLE_SPEC)

    assert verdict.outcomes[1].error.type == "RecursionError"
    assert verdict.outcomes[1].shortened
    assert len(json.dumps(asdict(verdict.outcomes[1]))) < 4000
