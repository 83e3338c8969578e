"""Detectors match exception messages, whose wording changes between Python releases."""

import pytest

from hints.diagnosis.inputs import Question
from judge import Case, Spec

QUESTION = Question(Spec((Case("sample", "", "done\n"),)))


@pytest.mark.parametrize(
    ("code", "mistake_id", "topic"),
    [
        ("print(7 % 0)", "impossible-arithmetic", "division"),
        ("import math\nmath.sqrt(-1)", "impossible-arithmetic", "arithmetic"),
        ("import math\nmath.log(0)", "impossible-arithmetic", "arithmetic"),
        ("import math\nmath.acos(2)", "impossible-arithmetic", "arithmetic"),
        ("import math\nmath.acosh(0)", "impossible-arithmetic", "arithmetic"),
        ("import math\nmath.pow(-1, 0.5)", "impossible-arithmetic", "arithmetic"),
        ("a, b = 1, 2, 3", "unpacking", "tuples"),
        ("a, b = 1", "unpacking", "tuples"),
        ("print(1 in 15)", "not-iterable", "membership"),
        ("for a in 15: pass", "not-iterable", "for-loops"),
        ("seen = set()\nseen.add([1])", "wrong-argument-type", "sets"),
        ("seen = set()\nprint({[1]: seen})", "wrong-argument-type", "dictionaries"),
        ("print(range(1.5))", "wrong-argument-type", "division"),
        ("print(', '.join([1]))", "wrong-argument-type", "types"),
        ("print(len(15))", "wrong-argument-type", "types"),
        ("print({1: 2}[0:1])", "missing-key", "dictionaries"),
        ("print([1].index(2))", "missing-item", "list-methods"),
        ("print('a'.index('b'))", "missing-item", "string-methods"),
        ("print(max([]))", "missing-item", "edge-cases"),
        ("print(all(n % 2 for n in '12'))", "mixed-types", "types"),
        ("print('a' + 1)", "mixed-types", "types"),
        ("print('a' * 1.5)", "mixed-types", "types"),
        ("print('a' < 1)", "mixed-types", "types"),
        ("print('a'.find())", "wrong-arguments", "string-methods"),
        ("print('a'.replace('a'))", "wrong-arguments", "string-methods"),
        ("print(sorted([1], revers=True))", "wrong-arguments", "sorting"),
        ("print([1][3 / 2 :])", "bad-position", "division"),
        ("print({1}[0])", "not-subscriptable", "sets"),
        ("word = 'a'\nword[0] = 'b'", "immutable-changed", "string-building"),
        ("print(int('1.5'))", "bad-conversion", "types"),
        ("print(type(1) == integer)", "invented-word", "types"),
        ("import random\nrandom(1)", "unknown-module-member", "modules"),
        ("open('log', 'w').read()", "file-misused", "files"),
    ],
)
def test_crash_is_classified_by_its_exception_message(code, mistake_id, topic, diagnose_program):
    diagnosis = diagnose_program(QUESTION, code, search=False)

    assert (diagnosis.mistake, diagnosis.topics[0]) == (mistake_id, topic)
    assert diagnosis.line == len(code.splitlines())
