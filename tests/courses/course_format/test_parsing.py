from datetime import UTC, datetime

import pytest

from challenge.common.exceptions import UserError
from challenge.courses.course_format import (
    CourseFormatError,
    parse_course,
    read_course,
    read_question,
)
from judge.spec import Case, CaseKind, Limits
from tests.courses.small_course import FILES, build_course, build_files, write_course

COURSE_TOML = FILES["course.toml"]
QUESTION_PATH = "questions/double/"
SETTINGS_PATH = QUESTION_PATH + "question.toml"


def collect_errors(changes):
    with pytest.raises(CourseFormatError) as exception_info:
        build_course(changes)
    return [str(error) for error in exception_info.value.errors]


def build_week_file(settings):
    return {"course.toml": f"{COURSE_TOML}[[weeks]]\nnumber = 1\n{settings}\n"}


def test_read_course_orders_sample_cases_first(tmp_path):
    double_question, half_question = read_course(write_course(tmp_path)).questions
    assert double_question.spec.cases == (Case("sample", "2\n", "4\n"), Case("1", "5\n", "10\n"))
    assert half_question.slug == "Half_It"
    assert half_question.spec.cases == (Case("sample", "half(3)", "1.5", kind=CaseKind.CALL),)


def test_all_errors_are_reported_with_file_and_line():
    errors = collect_errors(
        {
            "course.toml": COURSE_TOML
            + "[[weeks]]\nnumber = 1\n[[weeks]]\nnumber = 2\nopens = 5\n",
            SETTINGS_PATH: 'title = "D"\nweek = 1\ntopics = ["for-lops"]\ndificulty = "easy"\n',
            QUESTION_PATH + "solution.py": "x = 1\nprint(\n",
            QUESTION_PATH + "cases/1.ans": None,
            "notes/rolling.md": "# Rolling\n\n<!-- topics: dise -->\n",
            "questions/Half_It/question.toml": 'title = "Half"\nexam = True\n',
            "questions/Half_It/cases/sample.ans": "one and a half",
        }
    )
    assert [error.partition(": ")[0] for error in errors] == [
        "course.toml:8",
        "notes/rolling.md:3",
        "questions/Half_It/cases/sample.ans:1",
        "questions/Half_It/question.toml:2",
        "questions/double/cases/1.ans",
        "questions/double/question.toml:3",
        "questions/double/question.toml:4",
        "questions/double/solution.py:2",
    ]
    assert errors[1].endswith('Did you mean "dice"?')
    assert errors[5].endswith('Did you mean "for-loops"?')
    assert errors[6].endswith('Did you mean "difficulty"?')


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({QUESTION_PATH + "solution.py": None}, "needs a solution"),
        ({QUESTION_PATH + "question.md": None}, "missing"),
        ({QUESTION_PATH + "prelud.py": "x = 1"}, 'Did you mean "prelude.py"'),
        ({QUESTION_PATH + "cases/1.call": "f()", QUESTION_PATH + "cases/1.ans": "1"}, "as well"),
        ({QUESTION_PATH + "cases/2.ans": "1"}, "has no 2.in"),
        ({QUESTION_PATH + "cases/2.out": "1"}, "NAME.ans"),
        ({QUESTION_PATH + "cases/1.IN": "1"}, "only in letter case"),
        ({QUESTION_PATH + "question.md": b"PK\x03\x04\x00\x00"}, "not a text file"),
        ({SETTINGS_PATH: FILES[SETTINGS_PATH] + "[limits]\ncpu_seconds = nan"}, ":5: cpu_seconds"),
        ({SETTINGS_PATH: FILES[SETTINGS_PATH] + 'forbidden = ["for"]'}, "not a name"),
        ({SETTINGS_PATH: FILES[SETTINGS_PATH] + "attempts = true"}, "whole number"),
        ({"course.toml": COURSE_TOML.replace("London", "Londn")}, '"Europe/London"?'),
        ({"notes/rolling.md": "<!-- topics: dice -->\n# Rolling"}, "under the heading"),
        (build_week_file('opens = "01/02/2030"'), "day or the month"),
        (build_week_file('opens = "5 May"'), "lacks a day, month or year"),
        (build_week_file('opens = "2030-05-05 09:00 EST"'), "time zone EST"),
        (build_week_file("opens = 2030-03-31 01:30:00"), "clocks change"),
        (build_week_file("opens = 2030-05-05\ncloses = 2030-05-01"), "later than opens"),
        (build_week_file("[[weeks]]\nnumber = 1"), "listed twice"),
    ],
)
def test_invalid_file_produces_specific_message(changes, message):
    (error,) = collect_errors(changes)
    assert message in error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_and_line_endings_parse_identically(encoding):
    encoded_files = {
        name: text.replace("\n", "\r\n").encode(encoding) for name, text in FILES.items()
    }
    assert parse_course(encoded_files) == build_course()


@pytest.mark.parametrize("text", ["→", "x²\n", "", "日本"])
def test_short_answer_is_decoded_as_utf8(text):
    assert (
        build_course({QUESTION_PATH + "cases/1.ans": text}).questions[0].spec.cases[1].expected
        == text
    )


def test_parser_normalizes_letter_case_and_value_types():
    variant_files = build_files(
        {SETTINGS_PATH: 'Title = " Double "\nWEEK = "1"\ntopics = "Input, Dice"\n'}
    )
    renamed_files = {
        name.replace("cases", "Cases")
        .replace("sample", "Sample")
        .replace(".toml", ".TOML"): content
        for name, content in variant_files.items()
    }
    assert parse_course(renamed_files) == build_course()


@pytest.mark.parametrize(
    "toml_value",
    [
        "2030-07-02T09:00:00",
        "2030-07-02T08:00:00Z",
        '"2030-07-02 09:00"',
        '"2030/07/02 10:00 +02:00"',
        '"2 July 2030, 9am"',
    ],
)
def test_time_without_offset_uses_course_timezone(toml_value):
    assert build_course(build_week_file(f"opens = {toml_value}")).weeks[0].opens == datetime(
        2030, 7, 2, 8, tzinfo=UTC
    )


@pytest.mark.parametrize("day", ["2030-01-20", '"20/01/2030"', '"Jan 20, 2030"'])
def test_date_without_time_covers_whole_day(day):
    (week,) = build_course(build_week_file(f"opens = {day}\ncloses = {day}")).weeks
    assert week.opens == datetime(2030, 1, 20, tzinfo=UTC)
    assert week.closes == datetime(2030, 1, 20, 23, 59, 59, tzinfo=UTC)


def test_optional_settings_are_parsed_into_spec():
    extra_settings = 'forbidden = ["sorted()"]\ncomparison = "Token"\nlimits = { cpu_seconds = 5 }'
    spec = build_course({SETTINGS_PATH: FILES[SETTINGS_PATH] + extra_settings}).questions[0].spec
    assert (spec.forbidden, spec.comparison, spec.limits) == (("sorted",), "tokens", Limits(5.0))


def test_read_question_requires_no_course_statement_or_solution(tmp_path):
    removed_files = dict.fromkeys(["course.toml", "topics.toml", QUESTION_PATH + "solution.py"])
    question = read_question(
        write_course(tmp_path, removed_files | {QUESTION_PATH + "question.md": None})
        / QUESTION_PATH
    )
    assert (question.topics, len(question.spec.cases)) == (("input", "dice"), 2)


def test_symlink_is_followed_only_within_course(tmp_path):
    directory = write_course(tmp_path / "course")
    symlink = directory / QUESTION_PATH / "prelude.py"
    symlink.symlink_to(directory / "questions/Half_It/solution.py")
    assert "def half" in read_course(directory).questions[0].spec.prelude
    (tmp_path / "private.py").write_text("x = 1")
    symlink.unlink()
    symlink.symlink_to(tmp_path / "private.py")
    with pytest.raises(CourseFormatError, match="leads out of the course"):
        read_course(directory)


def test_read_course_rejects_empty_or_missing_directory(tmp_path):
    with pytest.raises(UserError, match="not a course directory"):
        read_course(tmp_path)
    with pytest.raises(UserError, match="not a directory"):
        read_course(tmp_path / "absent")


@pytest.mark.parametrize(("name", "question_count"), [("itap", 38), ("refactory", 3)])
def test_read_course_returns_question_count_of_real_course(
    real_data_directory, name, question_count
):
    assert len(read_course(real_data_directory / name / "course").questions) == question_count
