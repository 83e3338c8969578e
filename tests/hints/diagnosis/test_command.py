import csv
import json

import pytest
from django.core.management import CommandError

SOLUTION = "print(int(int(input()) ** 0.5))\n"
SQUARES_ONLY = "n = int(input())\nprint([k for k in range(9) if k * k == n][0])\n"


@pytest.fixture
def run_diagnose(run_command, sandbox, tmp_path):
    directory = tmp_path / "square-root"
    (directory / "cases").mkdir(parents=True)
    (directory / "question.toml").write_text('title = "Root"\nweek = 1\ntopics = ["arithmetic"]\n')
    (directory / "question.md").write_text("Print the root of a square number.\n")
    (directory / "solution.py").write_text(SOLUTION)
    for name, square_root in {"sample": 2, "one": 1, "three": 3, "seven": 7}.items():
        (directory / "cases" / f"{name}.in").write_text(f"{square_root * square_root}\n")
        (directory / "cases" / f"{name}.ans").write_text(f"{square_root}\n")
    program_path = tmp_path / "program.py"
    program_path.write_text("n = int(input())\nprint(n // 2)\n")

    def run_with_history(*rows, header=("student", "question", "passed", "code")):
        history_path = tmp_path / "attempts.csv"
        with history_path.open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return json.loads(
            run_command("diagnose", directory, program_path, "--history", history_path, "--json")
        )

    return run_with_history


def test_json_output_contains_confidence_counterexample_and_findings(run_diagnose):
    result = run_diagnose(("ann", "Square-Root", 1, SQUARES_ONLY))

    assert result["line"] == 2
    assert 0.5 < result["confidence"] <= 1
    counterexample = result["counterexample"]
    assert counterexample in [
        {"input": f"{root * root}\n", "expected": f"{root}\n"} for root in (4, 5, 6)
    ]
    assert result["findings"] == [
        {key: result[key] for key in ("mistake", "line", "topics", "message")}
    ]


def test_history_ignores_other_questions_and_failing_programs(run_diagnose):
    result = run_diagnose(
        ("ann", "another", 1, SQUARES_ONLY),
        ("bob", "square-root", 0, SQUARES_ONLY),
        ("cy", "square-root", 1, SQUARES_ONLY.replace("range(9)", "range(5)")),
    )

    assert result == run_diagnose()
    assert int(result["counterexample"]["input"]) not in (16, 25, 36)


def test_history_without_code_column_raises_command_error(run_diagnose):
    with pytest.raises(CommandError, match="needs a code column"):
        run_diagnose(("ann", "square-root", 1), header=("student", "question", "passed"))
