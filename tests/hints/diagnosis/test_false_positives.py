"""Correct code that resembles a known mistake."""

import pytest


@pytest.mark.parametrize(
    ("mistake_id", "body"),
    [
        ("item-as-position", "    ages = {1: 2}\n    for key in ages:\n        base = ages[key]\n"),
        ("never-equal", "    kind = type(base)\n    if kind == int:\n        base = 1\n"),
        ("never-called", "    base = sorted(['a'], key=str.lower)\n"),
        (
            "first-pass-exit",
            "    for n in range(9):\n        if n < 3:\n            continue\n        break\n",
        ),
        (
            "changed-while-looping",
            "    stack = [1, 2]\n    for n in stack:\n        if n == 2:\n"
            "            stack.remove(n)\n            break\n",
        ),
        (
            "loop-makes-no-progress",
            "    def take(stack):\n        stack.pop()\n    stack = [1]\n    while stack:\n"
            "        take(stack)\n    while True:\n        pass\n",
        ),
    ],
)
def test_correct_code_is_not_reported_as_similar_mistake(mistake_id, body, diagnose_program):
    code = f"def power(base, times):\n{body}    return -1\n"

    diagnosis = diagnose_program("power", code, search=False)

    assert diagnosis.topics
    assert diagnosis.mistake != mistake_id


def test_anonymous_callee_leaves_no_empty_field(diagnose_program):
    code = "def power(base, times):\n    return {'up': pow}['up'](base)\n"

    diagnosis = diagnose_program("power", code, search=False)

    assert diagnosis.line == 2
    assert "``" not in diagnosis.message
