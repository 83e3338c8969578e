"""Messages for a suspected line or for no line, built from a real trace and no repair."""

import ast

import pytest

from challenge.submissions.diagnosis.code_diagnosis import create_runner
from hints.diagnosis.analysis import analyze_program
from hints.diagnosis.examples import build_example
from hints.diagnosis.execution.executor import Executor
from hints.diagnosis.explanations import (
    classify_edit,
    describe_symptom,
    explain_finding,
    explain_line,
)
from hints.diagnosis.explanations.differences import describe_difference
from hints.diagnosis.observations import AppliedEdit, Example, Observations, Trace, VerifiedRepair
from tests.hints.diagnosis.question_factory import create_question

SIGN_SOLUTION = "def f(n): return 'up' if n > 0 else 'down'"
SIGN_SOURCE = "def f(n):\n    if n > 5:\n        return 'up'\n    else:\n        return 'down'\n"
SUM_SOLUTION = "print(sum(range(int(input()) + 1)))"
SUM_SOURCE = "n = int(input())\ntotal = 0\nfor i in range(n):\n    total += i\nprint(total)\n"


@pytest.fixture
def trace_program(sandbox):
    """Return the evidence, the statement on `line`, and an example whose input is `inputs[0]`."""

    def trace_source(solution, source, inputs, line=None):
        question, run = create_question(sandbox, solution, inputs), create_runner(sandbox)
        analysis = analyze_program(source, question, sandbox.judge(source, question.spec), run)
        search, evidence = analysis.search, analysis.evidence
        search.suite.failing_runs[:] = [
            case_run for case_run in search.suite.failing_runs if not case_run.case.is_generated
        ]
        statement = evidence.program.find_on_line(line, ast.stmt)[0] if line else None
        return (
            evidence,
            statement,
            build_example(search, Executor(run, ""), "lines", statement, None),
        )

    return trace_source


@pytest.mark.parametrize(
    ("solution", "source", "inputs", "line", "rule_id", "text"),
    [
        (
            SIGN_SOLUTION,
            SIGN_SOURCE,
            ["f(2)", "f(-1)"],
            2,
            "wrong-path.deciding",
            "`n > 5` is false when `n` is `2`. That leads to line 5",
        ),
        (
            SIGN_SOLUTION,
            SIGN_SOURCE,
            ["f(2)", "f(-1)"],
            5,
            "wrong-condition.result",
            "Line 5 runs because `n > 5` is false when `n` is `2`.",
        ),
        (
            "def f(n): return n",
            "def f(n):\n    if n > 1:\n        n = 0\n    return n",
            ["f(2)"],
            2,
            "wrong-path.condition",
            "`n > 1` is true when `n` is `2`",
        ),
        (
            SUM_SOLUTION,
            "for i in []:\n    print(i)",
            ["3\n"],
            2,
            "wrong-path.step",
            "Line 2 never runs, because the loop over `[]` has no items.",
        ),
        (
            "def f(items): items.append(0)",
            "def f(items):\n    items.pop()",
            ["[f(items := [1, 2]), items]"],
            2,
            "wrong-path.side-effect",
            "It starts as `[1, 2]`, and is changed by `items.pop()`.",
        ),
        (
            "def f(items): return items[0]",
            "def f(items):\n    items.reverse()\n    return items[0]",
            ["f([1, 2])"],
            3,
            "wrong-path.result",
            "By then line 2 has changed `items`, which started as `[1, 2]`.",
        ),
        (
            "print(input() * 3)",
            "word = input()\nechoed = word * 2\nprint(echoed)",
            ["ha\n"],
            2,
            "wrong-path.result",
            "So `word * 2` does not come to the answer",
        ),
        (SUM_SOLUTION, SUM_SOURCE, ["3\n"], 3, "wrong-path.loop", "`range(n)` gives 0, 1 and 2."),
        (
            SUM_SOLUTION,
            SUM_SOURCE,
            ["3\n"],
            4,
            "wrong-path.assignment",
            "changes `total` from `1` to `3`",
        ),
        (
            SUM_SOLUTION,
            "input()\nprint('total')",
            ["3\n", "4\n"],
            2,
            "wrong-path.constant",
            "`'total'` is fixed",
        ),
        (
            "def f(names): return f'Hi {names[0]}!'",
            "def f(names):\n    return f'Hi {names[1]}!'",
            ["f(['Al', 'Bo'])"],
            2,
            "wrong-path.result",
            "The `Bo` comes from `names[1]` when `names` is `['Al', 'Bo']`, but the answer has",
        ),
    ],
)
def test_explain_finding_selects_rule_by_statement_role(
    solution, source, inputs, line, rule_id, text, trace_program
):
    evidence, statement, example = trace_program(solution, source, inputs, line)

    finding = explain_finding(
        evidence, explain_line(evidence, statement), Observations(example=example)
    )

    assert (finding.rule_id, finding.line) == (rule_id, line)
    assert text in finding.message


@pytest.mark.parametrize(
    ("solution", "source", "case_input", "rule_id", "text"),
    [
        (SIGN_SOLUTION, SIGN_SOURCE, "f(2)", "wrong-answer.traced", "because `n > 5` is false"),
        (
            SUM_SOLUTION,
            SUM_SOURCE,
            "3\n",
            "wrong-output.traced",
            "last set by `total += i` when `total` is `1` and `i` is `2`",
        ),
        (
            SUM_SOLUTION,
            SUM_SOURCE,
            "1\n",
            "wrong-output.traced",
            "`total` is set by `total = 0` and never changes",
        ),
        (
            SUM_SOLUTION,
            "n = int(input())\nif n:\n    print(n)\nprint(6)",
            "3\n",
            "wrong-output.traced",
            "The first wrong line comes from `print(n)` when `n` is `3`.",
        ),
    ],
)
def test_describe_symptom_reports_result_origin_without_line(
    solution, source, case_input, rule_id, text, trace_program
):
    evidence, _, example = trace_program(solution, source, [case_input])

    finding = describe_symptom(evidence, example)

    assert (finding.rule_id, finding.line) == (rule_id, None)
    assert text in finding.message


@pytest.mark.parametrize(
    ("is_complete", "rule_id"), [(True, "wrong-variable.edit"), (False, "wrong-condition.edit")]
)
def test_category_is_asserted_only_for_a_complete_repair(is_complete, rule_id, trace_program):
    evidence, statement, _ = trace_program(SIGN_SOLUTION, SIGN_SOURCE, ["f(2)"], 2)
    edit = AppliedEdit("replace", statement.test.left, ast.Name("size"), 2, "rename")
    finding = classify_edit(evidence, edit.kind, edit.node, edit.new)

    explained_finding = explain_finding(
        evidence, finding, Observations(VerifiedRepair((edit,), 1, 1, is_complete))
    )

    assert (explained_finding.rule_id, explained_finding.line) == (rule_id, 2)


@pytest.mark.parametrize(
    ("expected", "actual", "is_call", "sentence"),
    [
        ("{'a': 1}", "{'a': 2}", True, "The value for `'a'` is `2`, but it should be `1`."),
        ("{'a': 1}", "{}", True, "Your result has no key `'a'`."),
        ("{}", "{'a': 1}", True, "The key `'a'` should not be in your result."),
        ("[1, 2]", "[1]", True, "Your result leaves out `2`."),
        ("[1]", "[1, 1]", True, "Your result has an extra `1`."),
        ("[1, 2]", "[2, 1]", True, "You have the right items in the wrong order."),
        ("5\n", "4\n5\n", False, "Your output has 2 lines, but the answer has 1."),
        ("7 2 1\n", "7 1 1\n", False, "Value number 2 is `1`, but it should be `2`."),
    ],
)
def test_describe_difference_reports_differing_element(expected, actual, is_call, sentence):
    assert describe_difference(Example("", expected, is_call, True, Trace((), actual))) == sentence
