"""The first topic is the one that the fault involves."""

from dataclasses import replace

import pytest

from hints.diagnosis.inputs import Question
from judge import Case, Spec
from tests.hints.diagnosis.question_factory import create_question

FIND_INDEX = """\
def find(value, items):
    for index, item in enumerate(items):
        if value <= item:
            return index
    return len(items)
"""
FIND_CALLS = ["find(2, [1, 3])", "find(0, [1])", "find(3, [1, 3, 5])", "find(9, [4, 6])"]
UNREACHABLE_RETURN = """\
def find(value, items):
    for item in range(len(items)):
        if items[item] < value:
            continue
        elif value <= items[item]:
            return item
        else:
            return len(items)
"""
DEFAULT_INSIDE_LOOP = """\
def find(value, items):
    for index in range(len(items)):
        result = len(items)
        if value <= items[index]:
            result = index
            break
    return result
"""
HAS_LOWERCASE = """\
def has_lowercase(text):
    for c in text:
        if c.islower():
            return True
    return False
"""


@pytest.mark.parametrize(
    ("solution", "code", "inputs", "tags", "expected_topic"),
    [
        pytest.param(
            "def f(n):\n    return (n + 5) // 6\n",
            "def f(n):\n    return (n + 6) // 6\n",
            ["f(6)", "f(7)", "f(0)", "f(17)"],
            ("arithmetic", "division"),
            "division",
            id="offset of a dividend",
        ),
        pytest.param(
            "def f(n):\n    return 5 * (n // 5)\n",
            "def f(n):\n    return 5 + n // 5\n",
            ["f(6)", "f(17)", "f(0)", "f(41)"],
            ("division", "arithmetic"),
            "arithmetic",
            id="operator beside a correct division",
        ),
        pytest.param(
            "def f(a, b):\n    return sorted(set(b) - set(a))\n",
            "def f(a, b):\n    return sorted(set(a) - set(b))\n",
            ["f([1, 2], [2, 3])", "f([4], [5, 6])", "f([7], [7])"],
            ("sets",),
            "sets",
            id="set difference",
        ),
        pytest.param(
            "for word in sorted(input().split()):\n    print(word)\n",
            "for word in input().split():\n    print(word)\n",
            ["b a\n", "c\n", "z x y\n"],
            ("lists", "sorting"),
            "sorting",
            id="missing sort",
        ),
        pytest.param(
            "def f(n):\n    if n > 2 and n < 8:\n        return 1\n    return 0\n",
            "def f(n):\n    if n > 2:\n        return 1\n    return 0\n",
            ["f(9)", "f(3)", "f(2)", "f(7)", "f(8)", "f(0)"],
            ("if-else",),
            "comparison",
            id="missing upper bound",
        ),
        pytest.param(
            FIND_INDEX,
            UNREACHABLE_RETURN,
            FIND_CALLS,
            ("loop-control",),
            "return-values",
            id="no return after the loop",
        ),
        pytest.param(
            FIND_INDEX,
            DEFAULT_INSIDE_LOOP,
            [*FIND_CALLS, "find(1, [])"],
            ("accumulators",),
            "edge-cases",
            id="only empty input fails",
        ),
        pytest.param(
            "def f(a, b):\n    return b + a\n",
            "def f(a, b):\n    return b.append(a)\n",
            ["f('x', 'y')", "f('ab', 'c')"],
            ("return-values",),
            "string-building",
            id="append to a string",
        ),
        pytest.param(
            HAS_LOWERCASE,
            HAS_LOWERCASE.replace("islower", "lower"),
            ["has_lowercase('AB')", "has_lowercase('Ab')", "has_lowercase('12')"],
            ("if-else", "for-loops", "string-methods"),
            "string-methods",
            id="wrong method in a condition",
        ),
    ],
)
def test_first_topic_is_the_one_that_the_fault_involves(
    solution, code, inputs, tags, expected_topic, sandbox, diagnose_program
):
    question = replace(create_question(sandbox, solution, inputs), topics=tags)

    assert diagnose_program(question, code).topics[0] == expected_topic


def test_static_diagnosis_takes_topics_from_untested_hypothesis(sandbox, diagnose_program):
    spec = Spec((Case("sample", "2\n", "16\n"), Case("01", "3\n", "24\n")))
    question = Question(spec, ("arithmetic", "types"), "print(int(input()) * 8)\n")

    diagnosis = diagnose_program(question, "count = input()\nprint(count * 8)\n", search=False)

    assert diagnosis.topics[0] == "types"
