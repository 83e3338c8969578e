import json

import pytest
from django.core.management import CommandError

from challenge.courses.course_format.validation import validate_solutions
from challenge.courses.models import Course
from tests.courses.small_course import build_course, write_course

pytestmark = pytest.mark.usefixtures("sandbox")


def test_check_course_reports_counts_for_valid_course(run_command, tmp_path):
    directory = write_course(tmp_path, {"questions/double/wrong/types.py": "print(input() * 2)"})
    assert "Solutions that pass: 2. Wrong programs that are caught: 1." in run_command(
        "check_course", directory
    )


def test_check_course_reports_format_and_solution_errors_together(run_command, tmp_path):
    changes = {
        "notes/rolling.md": "# R\n<!-- topics: dise -->",
        "questions/double/wrong/sneaky.py": "print(2 * int(input()))",
        "questions/Half_It/solution.py": "def half(n):\n    return n / 0\n",
    }
    with pytest.raises(CommandError) as exception_info:
        run_command("check_course", write_course(tmp_path, changes))
    _, notes_error, solution_error, wrong_program_error = str(exception_info.value).splitlines()
    assert notes_error.startswith("notes/rolling.md:2:")
    assert solution_error.startswith("questions/Half_It/solution.py:2:")
    assert "ZeroDivisionError" in solution_error
    assert wrong_program_error.startswith(
        "questions/double/wrong/sneaky.py: This wrong program passes"
    )


def test_validate_solutions_returns_warning_on_timeout():
    assert validate_solutions(build_course().questions) == ""
    assert "too long" in validate_solutions(build_course().questions, timeout_seconds=-1)


def test_judge_command_prints_one_line_per_file_in_order(run_command, tmp_path):
    programs = {
        "right.py": "def half(n):\r\n    return n / 2  # é\r\n".encode("utf-16"),
        "floor.py": "def half(n):\n    return n // 2",
        "broken.py": "def half(",
    }
    write_course(tmp_path, programs)
    paths = [str(tmp_path / name) for name in programs]
    stdout = run_command("judge", tmp_path / "questions/Half_It", *paths, "--json")
    lines = [json.loads(line) for line in stdout.splitlines()]
    assert [line["file"] for line in lines] == paths
    assert [line["verdict"] for line in lines] == ["passed", "wrong-answer", "syntax-error"]
    assert lines[1]["message"] == "Case sample: half(3) gives 1, not 1.5."


def test_judge_command_reports_missing_file(run_command, tmp_path):
    with pytest.raises(CommandError, match=r"absent\.py: No such file"):
        run_command("judge", write_course(tmp_path) / "questions/double", tmp_path / "absent.py")


def test_load_course_reports_format_and_solution_errors_together(run_command, tmp_path, db):
    changes = {
        "notes/rolling.md": "# R\n<!-- topics: dise -->",
        "questions/double/solution.py": "print()",
    }
    with pytest.raises(CommandError, match=r"(?s)2 faults.*rolling\.md:2.*The solution fails"):
        run_command("load_course", write_course(tmp_path, changes))
    assert not Course.objects.exists()
