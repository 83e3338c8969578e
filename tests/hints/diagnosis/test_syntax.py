import pytest

from hints.diagnosis.engine import diagnose
from hints.diagnosis.inputs import Question
from hints.diagnosis.syntax import explain_syntax_error
from judge import Spec


@pytest.mark.parametrize(
    ("code", "mistake_id", "topic", "line"),
    [
        ("if True:\n    a = 1\n\tb = 2\n", "tabs-and-spaces", "indentation", 3),
        ("a = 1\n  b = 2\n", "indentation", "indentation", 2),
        ("for a in 'hi':\n", "empty-block", "indentation", 1),
        ("a = 1\nwhile a < 3\n    a += 1\n", "missing-colon", "syntax", 2),
        ("a = (1 + 2\nb = 3\n", "unmatched-bracket", "syntax", 1),
        ("def f(a):\n    return (a + (1)\n    return (a + (2)\n", "unmatched-bracket", "syntax", 2),
        ("print('hello)\n", "unmatched-quote", "string-literals", 1),
        ("print(\u201chello\u201d)\n", "unmatched-quote", "string-literals", 1),
        ("triple(n):\n    return n * 3\n", "malformed-def", "defining-functions", 1),
        ("if a = 1:\n    pass\n", "malformed-comparison", "comparison", 1),
        ("if a => 1:\n    pass\n", "malformed-comparison", "comparison", 1),
        ("if a > 1 and < 5:\n    pass\n", "malformed-comparison", "comparison", 1),
        ("if a && b:\n    pass\n", "foreign-logic", "booleans", 1),
        ("if a:\n    pass\nelse if b:\n    pass\n", "malformed-branch", "syntax", 3),
        ("if a:\n    pass\n    else:\n    pass\n", "malformed-branch", "indentation", 3),
        ("area = 2r\n", "maths-notation", "syntax", 1),
        ("def f(a):\n    return (a, end='')\n", "malformed-return", "return-values", 2),
        ("last = scores[]\n", "empty-brackets", "syntax", 1),
        ("if mark == ?:\n    pass\n", "unmatched-quote", "string-literals", 1),
        ("count++\n", "malformed-assignment", "syntax", 1),
        ("print 'hello'\n", "print-without-brackets", "syntax", 1),
        ("for a in range 3:\n    pass\n", "malformed-for", "syntax", 1),
        ("a = [b for b c]\n", "malformed-for", "syntax", 1),
        ("if a:\n    b\nelse:\n    c\nelif d:\n    e\n", "malformed-branch", "syntax", 5),
        ("assert a = 1\n", "malformed-comparison", "comparison", 1),
        ("try:\n    pass\nexcept A, B\n    pass\n", "missing-colon", "syntax", 3),
        ("lazy import sqrt from math\n", "malformed-import", "modules", 1),
        ("print(f'{}')\n", "malformed-f-string", "string-building", 1),
        ("print(f'a}')\n", "malformed-f-string", "string-building", 1),
        ("print(t'{a')\n", "malformed-f-string", "string-building", 1),
        ("print(f'{a:.2f')\n", "malformed-f-string", "string-building", 1),
        ("print(f'Hi {a, how are you')\n", "malformed-f-string", "string-building", 1),
        ("print(f'{a})\n", "unmatched-quote", "string-literals", 1),
        ("if f'{{' == a\n    pass\n", "missing-colon", "syntax", 1),
        ("if f'{a['=>']}' == b\n    pass\n", "missing-colon", "syntax", 1),
    ],
)
def test_syntax_error_is_diagnosed_without_a_verdict(code, mistake_id, topic, line):
    diagnosis = diagnose(code, Question(Spec()), None)

    assert (diagnosis.mistake, diagnosis.topics[0], diagnosis.line) == (mistake_id, topic, line)


def test_compiler_error_is_taken_from_the_verdict(diagnose_program):
    diagnosis = diagnose_program("power", "def power(a, b):\n    c = a ** b\nreturn c\n")

    assert (diagnosis.mistake, diagnosis.line) == ("outside-its-block", 3)


def test_operators_in_strings_and_comments_are_ignored():
    diagnosis = diagnose("if word == 'a => b'  # && so on\n    pass\n", Question(Spec()), None)

    assert diagnosis.mistake == "missing-colon"


def test_name_between_two_string_literals_is_explained():
    diagnosis = diagnose('print("You have " count " sweets")', Question(Spec()), None)

    assert "between two pieces of text" in diagnosis.message


def test_syntax_error_without_line_number_reports_no_line():
    finding = explain_syntax_error("print(1)", "source code cannot contain null bytes", None)

    assert (finding.rule_id, finding.line) == ("syntax-error.program", None)
