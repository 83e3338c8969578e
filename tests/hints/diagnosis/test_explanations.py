"""Complete messages, built from a verified repair and the traces on a failing input."""

import ast
import re
from dataclasses import replace

import pytest

from hints.diagnosis.catalogue import render_message
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.explanations import describe_symptom, explain_line
from hints.diagnosis.program import parse_program
from tests.hints.diagnosis.catalogue_examples import SPAN
from tests.hints.diagnosis.question_factory import create_question


@pytest.fixture
def diagnose_faulty_version(sandbox, diagnose_program):
    def diagnose_marked_source(marked_source, *inputs):
        question = create_question(sandbox, SPAN.sub(r"\2", marked_source), inputs)
        diagnosis = diagnose_program(question, SPAN.sub(r"\1", marked_source))
        assert render_message(diagnosis.rule_id, diagnosis.fields) == diagnosis.message
        return diagnosis

    return diagnose_marked_source


@pytest.mark.parametrize(
    ("solution", "source", "inputs", "rule_id", "message"),
    [
        (
            "def f(n): return n",
            "def f(n): return n + 5",
            ["f(1)", "f(2)"],
            "wrong-answer.always",
            "Your wrong answers are all too big.",
        ),
        (
            "def f(n): return [n, n]",
            "def f(n): return [n] * n",
            ["f(1)", "f(2)"],
            "wrong-answer.sometimes",
            "Some items go missing from your result.",
        ),
        (
            "def f(n): return abs(n)",
            "def f(n): return n",
            ["f(1)", "f(2)", "f(-3)"],
            "wrong-for-special-input.category",
            "only fails the tests that have a negative number",
        ),
        ("print(input())", "print(0)", ["1\n"], "wrong-output.always", ""),
        ("print(input())", "print(1)", ["1\n", "2\n"], "wrong-output.sometimes", "some inputs"),
    ],
)
def test_symptom_without_example_reports_no_line(
    solution, source, inputs, rule_id, message, sandbox
):
    question = create_question(sandbox, solution, inputs)
    evidence = Evidence(parse_program(source), question, sandbox.judge(source, question.spec))

    finding = describe_symptom(evidence, None)

    assert (finding.rule_id, finding.line) == (rule_id, None)
    assert message in finding.message


def test_forbidden_name_is_reported_on_its_line(sandbox, diagnose_program):
    question = create_question(sandbox, "print(1)", [""])
    question = replace(question, spec=replace(question.spec, forbidden=("max",)))

    diagnosis = diagnose_program(question, "ones = [1]\nprint(max(ones))")

    assert (diagnosis.rule_id, diagnosis.line) == ("forbidden-name.used", 2)


def test_explain_line_without_repair_returns_symptom_claim(sandbox):
    program = parse_program("total = 2 * 3")
    evidence = Evidence(program, create_question(sandbox, "print(1)", [""]), None)

    finding = explain_line(evidence, program.find_on_line(1, ast.stmt)[0])

    assert (finding.rule_id, finding.claim) == ("wrong-path.line", "symptom")


def test_condition_is_shown_with_its_operands(diagnose_faulty_version):
    source = "age = int(input())\nif age «>¦>=» 12:\n    print('in')\nelse:\n    print('out')\n"

    diagnosis = diagnose_faulty_version(source, "12\n", "11\n", "13\n", "30\n")

    assert diagnosis.message == (
        "With the input `12`, your program prints `out`, but it should print `in`. "
        "On line 2, `age > 12` is false when `age` is `12`, but it needs to be true "
        "there. `age > 12` is wrong when the values that it compares are exactly equal. "
        "What should happen then?"
    )


def test_range_message_lists_generated_values(diagnose_faulty_version):
    source = "for step in range(1, int(input())«¦ + 1»):\n    print(step)\n"

    diagnosis = diagnose_faulty_version(source, "3\n", "4\n", "5\n")

    assert "On line 1, `range(1, int(input()))` gives 1 and 2." in diagnosis.message
    assert "The loop also needs a pass where `step` is `3`." in diagnosis.message
    assert "+ 1" not in diagnosis.message


def test_crash_is_located_at_origin_of_invalid_value(diagnose_faulty_version):
    source = "def f(word):\n    half = len(word) «/¦//» 2\n    return word[:half]\n"

    diagnosis = diagnose_faulty_version(source, "f('ab')", "f('abcd')", "f('abc')")

    assert diagnosis.line == 2
    assert "line 3 stops with `TypeError`" in diagnosis.message
    assert "`half` is `1.0`" in diagnosis.message


def test_failed_lookup_is_shown_with_its_key(diagnose_faulty_version):
    source = "ages = {'ann': 3}\nname = input()\nprint(ages['ann'] + ages[name«[0]¦»])\n"

    diagnosis = diagnose_faulty_version(source, "ann\n")

    assert "At that point `ages` is `{'ann': 3}` and `name[0]` is `'a'`." in diagnosis.message


def test_side_effect_is_reported_apart_from_the_return_value(diagnose_faulty_version):
    source = "def f(items):\n    items.«insert(0, 7)¦append(7)»\n    return 1\n"

    diagnosis = diagnose_faulty_version(source, "[f(items := [1]), items]")

    assert diagnosis.message.startswith(
        "With `f([1])`, a list that was passed in ends up as `[7, 1]`, "
        "but it should end up as `[1, 7]`."
    )


def test_second_fault_is_mentioned(diagnose_faulty_version):
    source = (
        "size = int(input())\nif size «>¦>=» 10:\n    print('big')\n"
        "else:\n    print(«'Small'¦'small'»)\n"
    )

    diagnosis = diagnose_faulty_version(source, "10\n", "9\n", "11\n", "2\n", "40\n")

    assert {finding.line for finding in diagnosis.findings} == {2, 5}
    assert diagnosis.message.endswith("more than one thing to fix, so start with this.")


def test_explained_crash_ranks_above_unexplained_line(diagnose_faulty_version):
    source = "def f(width, «Height¦height»):\n    return width * height«¦ * 7 + width»\n"

    diagnosis = diagnose_faulty_version(source, "f(2, 3)", "f(4, 5)")

    assert "Your program has `Height`" in diagnosis.message


def test_observed_cause_is_reported_when_no_repair_passes(diagnose_faulty_version):
    source = """\
def f(size):
    «for step in range(size):
        print(step, end='')¦return '-'.join(map(str, range(size * 3, 0, -2)))»
"""

    diagnosis = diagnose_faulty_version(source, "f(2)", "f(3)")

    assert (diagnosis.rule_id, diagnosis.line) == ("print-for-return.no-return", 3)


def test_message_reports_expected_result_that_no_line_produces(diagnose_faulty_version):
    source = """\
def f(score):
«¦    if score < 0:
        return 'invalid'
»    if score > 50:
        return 'pass'
    return 'fail'
"""

    diagnosis = diagnose_faulty_version(source, "f(-4)", "f(0)", "f(60)", "f(50)", "f(-1)")

    assert "No line of your code gives that answer." in diagnosis.message


def test_rule_finding_is_shown_with_the_value_of_its_operation(diagnose_faulty_version):
    diagnosis = diagnose_faulty_version("def f(n):\n    return n «^¦**» 2\n", "f(4)", "f(5)")

    assert re.search(r"On line 2, `n \^ 2` is `\d+` when `n` is `\d+`", diagnosis.message)


def test_failed_conversion_is_shown_with_its_text(diagnose_faulty_version):
    source = """\
«count = int(input())
word = input()¦word = input()
count = int(input())»
print(word * count)
"""

    diagnosis = diagnose_faulty_version(source, "ha\n2\n")

    assert re.search(r"At that point the text is `'[a-z]+'`", diagnosis.message)


def test_example_executes_the_blamed_literal(diagnose_faulty_version):
    source = """\
def f(n):
    if n > 50:
        return «'large'¦'large value'»
    return «'small'¦'small value'»
"""

    diagnosis = diagnose_faulty_version(source, "f(1)", "f(60)", "f(70)", "f(2)")

    assert f"gives back `{diagnosis.fields['text']}`" in diagnosis.message


def test_repaired_literal_collection_is_not_revealed(diagnose_faulty_version):
    source = "pets = set(['cat', «'log'¦'dog'»])\nprint(input() in pets)\n"

    diagnosis = diagnose_faulty_version(source, "log\n", "dog\n", "cat\n")

    assert diagnosis.line == 1
    assert "needs to be `{" not in diagnosis.message


def test_letter_case_mismatch_is_reported_beside_repeated_literal(diagnose_faulty_version):
    source = "print(«'z'¦'Z'» + 'o' * int(input()) + 'm')\n"

    diagnosis = diagnose_faulty_version(source, "3\n", "7\n")

    assert "The text `'z'` on this line has the wrong capital or small letters" in diagnosis.message


def test_message_reports_last_extra_iteration(diagnose_faulty_version):
    source = "for step in range(int(input()) «+¦-» 1):\n    print(step)\n"

    diagnosis = diagnose_faulty_version(source, "3\n", "4\n", "5\n")

    assert "The loop should have no pass where `step` is `3`." in diagnosis.message


def test_return_inside_an_unentered_loop_is_shown_as_skipped(diagnose_faulty_version):
    source = """\
def f(items):
    for item in items:
        if item < 0:
            return 'debt'
«        return 'clear'¦    return 'clear'»
"""

    diagnosis = diagnose_faulty_version(
        source, "f([])", "f([1])", "f([-2])", "f([-1, 4])", "f([3, 2])"
    )

    assert "Line 5 never runs, because the loop over `items` has no items" in diagnosis.message
