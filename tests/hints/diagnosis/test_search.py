"""Faults that only a repair locates. `# <-` marks the lines that the diagnosis may name."""

import pytest

from tests.hints.diagnosis.question_factory import create_question

SQUARES = (
    "n = int(input())\nprint(sum(k * k for k in range(1, n + 1)))\n",
    ["3\n", "1\n", "6\n", "10\n", "25\n"],
)
FARE = (
    "age = int(input())\nprint('child' if age < 12 else 'senior' if age >= 65 else 'adult')\n",
    ["30\n", "3\n", "11\n", "12\n", "64\n", "65\n", "90\n"],
)
COST = (
    "a, b, c = map(int, input().split())\nprint(c + b * a)\n",
    ["2 3 4\n", "5 1 0\n", "7 7 2\n", "1 9 9\n", "3 4 0\n"],
)
HALF = (
    "def head(text):\n    return text[: len(text) // 2]\n",
    ["head('abcd')", "head('x')", "head('hello')", "head('yz')"],
)
FAULTS = {
    "distant constant": (
        SQUARES,
        "n = int(input())\ntotal = 0\nk = 1\nwhile k <= n:\n    total += k * k\n"
        "    k += 10  # <-\nprint(total)\n",
    ),
    "missing offset": (
        SQUARES,
        "n = int(input())\ntotal = 0\nfor i in range(n):  # <-\n    side = i  # <-\n"
        "    total += side * side\nprint(total)\n",
    ),
    "missing term": (
        COST,
        "a, b, c = map(int, input().split())\nprice = a * b  # <-\nprint(price)  # <-\n",
    ),
    "missing else": (
        FARE,
        "age = int(input())\nif age < 12:\n    print('child')\nelif age >= 65:\n"
        "    print('senior')  # <-\n",
    ),
    "misspelled text": (
        FARE,
        "age = int(input())\nlabel = 'adult'\nif age < 12:\n    label = 'chlid'  # <-\n"
        "if age > 64:\n    label = 'senior'\nprint(label)\n",
    ),
    "a solution that would bypass the loop": (
        (
            "numbers = list(map(int, input().split()))\nprint(max(numbers))\n",
            ["3 9 4\n", "-4 -2 -7\n", "5\n", "-1\n", "8 -3\n"],
        ),
        "numbers = list(map(int, input().split()))\nbest = 0  # <-\nfor number in numbers:\n"
        "    if number > best:\n        best = number\nprint(best)\n",
    ),
    "origin of a crash": (
        HALF,
        "def head(text):\n    middle = len(text) / 2  # <-\n    result = ''\n"
        "    for i in range(middle):\n        result += text[i]\n    return result\n",
    ),
}


@pytest.mark.parametrize(("exercise", "code"), FAULTS.values(), ids=FAULTS)
def test_search_reports_faulty_line_as_only_finding(exercise, code, sandbox, diagnose_program):
    diagnosis = diagnose_program(create_question(sandbox, *exercise), code)

    assert "# <-" in code.splitlines()[diagnosis.line - 1]
    assert [finding.line for finding in diagnosis.findings] == [diagnosis.line]
    assert 0.5 < diagnosis.confidence < 1


def test_two_independent_faults_are_both_reported(sandbox, diagnose_program):
    code = (
        "age = int(input())\nif age <= 12:\n    print('child')\nelif age < 65:\n"
        "    print('adult')\nelse:\n    print('Senior')\n"
    )

    diagnosis = diagnose_program(create_question(sandbox, *FARE), code)

    assert sorted(finding.line for finding in diagnosis.findings) == [2, 7]
    assert diagnosis.findings[0].line == diagnosis.line


def test_counterexample_is_minimized_when_sample_passes(sandbox, diagnose_program):
    solution = "def top(items):\n    return max(items)\n"
    calls = ["top([3, 9, 4])", "top([5])", "top([-4, -7, -2, -8, -3, -9, -5])", "top([1, -6])"]
    code = (
        "def top(items):\n    best = 0\n    for item in items:\n"
        "        best = max(best, item)\n    return best\n"
    )

    diagnosis = diagnose_program(create_question(sandbox, solution, calls), code)

    counterexample = diagnosis.counterexample
    assert (diagnosis.line, counterexample.line, counterexample.actual) == (2, 2, "0")
    assert int(counterexample.expected) < 0
    assert counterexample.input == f"top([{counterexample.expected}])"
    assert dict(counterexample.variables) == {"items": f"[{counterexample.expected}]", "best": "0"}


def test_counterexample_is_none_if_only_hidden_case_fails(sandbox, diagnose_program):
    code = FARE[0].replace("< 12", "<= 12")

    diagnosis = diagnose_program(create_question(sandbox, *FARE), code)

    assert (diagnosis.line, diagnosis.counterexample) == (2, None)


def test_counterexample_excludes_input_that_passing_program_fails(sandbox, diagnose_program):
    inputs = ["4\n", "9\n", "1\n", "49\n"]
    question = create_question(sandbox, "print(int(int(input()) ** 0.5))\n", inputs)
    passing_source = "n = int(input())\nprint([k for k in range(9) if k * k == n][0])\n"
    code = "n = int(input())\nprint(n // 2)\n"

    counterexample = diagnose_program(question, code, classmates=[passing_source]).counterexample

    assert int(counterexample.expected) ** 2 == int(counterexample.input)


def test_counterexample_excludes_input_that_only_exceeds_step_limit(sandbox, diagnose_program):
    question = create_question(sandbox, "print(input())\n", ["3\n", "900\n", "1000000000\n"])
    code = "n = int(input())\ncount = 0\nwhile count < n:\n    count += 1\nprint(count)\n"

    counterexample = diagnose_program(question, code).counterexample

    assert counterexample is None or int(counterexample.input) > 100_000
