import io
from datetime import UTC, datetime

from hypothesis import example, given, settings
from hypothesis import strategies as st

from challenge.common.exceptions import UserError
from challenge.courses.course_format import (
    CourseDefinition,
    NotesFile,
    QuestionDefinition,
    TopicEntry,
    WeekDates,
    WrongProgram,
    get_builtin_topics,
    parse_course,
)
from challenge.courses.course_format.archive import read_zip, zip_course
from judge.spec import Case, CaseKind, Limits, Spec
from tests.courses.small_course import FILES, build_files, build_zip

text = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), max_size=20)
stripped_text = text.map(str.strip)
titles = stripped_text.filter(bool)
timestamps = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
literals = st.recursive(st.integers() | st.booleans() | text, st.lists, max_leaves=3).map(repr)


def build_case_strategy(name):
    call_cases = st.builds(
        Case, st.just(name), literals.map("f({})".format), literals, st.just(CaseKind.CALL)
    )
    return call_cases | st.builds(Case, st.just(name), text, text)


def build_question_strategy(slug, week):
    return st.builds(
        QuestionDefinition,
        slug=st.just(slug),
        title=titles,
        week=st.just(week),
        topics=st.lists(
            st.sampled_from([topic.slug for topic in get_builtin_topics()]), unique=True
        ).map(tuple),
        statement=text,
        solution=literals.map("print({})\n".format),
        spec=st.builds(
            Spec,
            cases=st.tuples(
                build_case_strategy("sample"), build_case_strategy("2"), build_case_strategy("10")
            ),
            prelude=st.sampled_from(["", "import math\n"]),
            forbidden=st.sampled_from([(), ("sorted", "sort")]),
            limits=st.builds(Limits, st.floats(0.1, 60), st.integers(32, 1024)),
            comparison=...,
        ),
        difficulty=st.sampled_from(["", "easy", "hard"]),
        exam=...,
        attempts=st.integers(1, 9),
        hint=stripped_text,
        wrong=st.tuples(st.builds(WrongProgram, st.just("range.2"), text)),
    )


courses = st.builds(
    CourseDefinition,
    slug=st.just("Any_course-1"),
    title=titles,
    timezone=st.sampled_from(["UTC", "Europe/London", "Australia/Lord_Howe"]),
    weeks=st.tuples(st.builds(WeekDates, st.just(1), opens=timestamps, exam_closes=timestamps)),
    topics=st.tuples(st.builds(TopicEntry, st.just("dice"), titles, stripped_text)),
    notes=st.tuples(st.builds(NotesFile, st.just("01-start"), text)),
    questions=st.tuples(build_question_strategy("b", 1), build_question_strategy("A_1", 2)),
)
DST_FOLD_WEEK = WeekDates(1, datetime(2030, 10, 27, 1, 30, tzinfo=UTC))


@given(courses)
@example(CourseDefinition("c", "C", "Europe/London", (DST_FOLD_WEEK,)))
def test_course_round_trips_through_zip(course):
    assert read_zip(io.BytesIO(zip_course(course))) == course


def is_parsed_or_rejected(parse, source):
    try:
        return isinstance(parse(source), CourseDefinition)
    except UserError as error:
        return bool(str(error))


@settings(max_examples=150)
@given(
    st.sampled_from(sorted(FILES)),
    st.integers(0, 60),
    st.binary(max_size=20) | text.map(str.encode),
)
@example("questions/Half_It/cases/sample.ans", 0, b"-" * 50_000)
@example("course.toml", 0, b"a = " + b"[" * 5000)
def test_corrupted_file_raises_only_user_error(name, offset, random_bytes):
    content = build_files()[name]
    assert is_parsed_or_rejected(
        parse_course, build_files({name: content[:offset] + random_bytes + content[offset:]})
    )


EDGE_CASE_VALUES = [
    "1",
    "-1",
    "inf",
    "1" + "0" * 400,
    "true",
    '""',
    '"9e999"',
    '"\\u0000"',
    "[]",
    "[[1]]",
]
EDGE_CASE_VALUES += ["{a = 1}", "[{}]", "09:00:00", "0001-01-01", '"2030-01-01 10:00 +99:00"']


@settings(max_examples=150)
@given(
    st.sampled_from(["slug", "timezone", "weeks", "weeks.opens", "weeks.number"]),
    st.sampled_from(["title", "week", "topics", "exam", "limits", "limits.disk_mb", "comparison"]),
    st.sampled_from(EDGE_CASE_VALUES),
)
def test_value_of_any_type_raises_only_user_error(course_key, key, value):
    changes = {
        "course.toml": f"{course_key} = {value}",
        "topics.toml": f"{key} = {value}",
        "questions/double/question.toml": f"{key} = {value}",
    }
    assert is_parsed_or_rejected(parse_course, build_files(changes))


@settings(max_examples=150)
@given(st.integers(0, 10_000), st.binary(min_size=1, max_size=4))
def test_corrupted_zip_raises_only_user_error(offset, random_bytes):
    content = build_zip(build_files()).read()
    offset %= len(content)
    corrupted_content = content[:offset] + random_bytes + content[offset + len(random_bytes) :]
    assert is_parsed_or_rejected(read_zip, io.BytesIO(corrupted_content))
