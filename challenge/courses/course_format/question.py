"""Parse one question's directory."""

from collections.abc import Collection
from pathlib import Path
from typing import cast, get_args

from challenge.common.exceptions import suggest_close_match
from challenge.courses.content.topics import slugify_topic
from challenge.courses.course_format import values
from challenge.courses.course_format.definitions import (
    DEFAULT_EXAM_ATTEMPTS,
    DIFFICULTIES,
    QuestionDefinition,
    WrongProgram,
)
from challenge.courses.course_format.errors import CourseFormatError, FileError
from challenge.courses.course_format.files import (
    CASE_SUFFIXES,
    VirtualDirectory,
    get_natural_sort_key,
    read_directory_files,
)
from challenge.courses.course_format.serialization import serialize_question
from challenge.courses.course_format.toml_table import TomlTable
from judge.spec import Case, CaseKind, Comparison, Limits, Spec

QUESTION_SETTINGS_FILE = "question.toml"
MAX_ATTEMPTS = 1000
MAX_CASES = 500
LIMIT_RANGES = {"memory_mb": (16, 4096), "output_kb": (1, 16_384), "disk_mb": (1, 256)}
CPU_SECONDS_RANGE = (0.05, 60)


def read_question(path: str | Path) -> QuestionDefinition:
    """Return the question at `path`. The course, statement and solution are optional."""
    path = Path(path).resolve()
    errors: list[FileError] = []
    is_in_course = path.parent.name.lower() == "questions"
    files = read_directory_files(
        path, errors, symlink_root=path.parents[1] if is_in_course else path
    )
    question = parse_question(
        VirtualDirectory.from_files(files, errors, path.name), topic_slugs=None
    )
    if errors:
        raise CourseFormatError(errors)
    return question


def normalize_question(
    question: QuestionDefinition, topic_slugs: Collection[str]
) -> QuestionDefinition:
    """Serialize and reparse `question`. Raise CourseFormatError if it is invalid."""
    errors: list[FileError] = []
    files = {name: text.encode() for name, text in serialize_question(question).items()}
    normalized_question = parse_question(
        VirtualDirectory.from_files(files, errors, question.slug), topic_slugs
    )
    if errors:
        raise CourseFormatError(errors)
    return normalized_question


def parse_question(
    directory: VirtualDirectory, topic_slugs: Collection[str] | None
) -> QuestionDefinition:
    """Parse the question in `directory`.

    If `topic_slugs` is not None, a statement and a solution are required.
    """
    is_in_course = topic_slugs is not None
    directory.report_misspelled_names(
        QUESTION_SETTINGS_FILE, "question.md", "solution.py", "prelude.py", "cases", "wrong"
    )
    table = TomlTable.from_file(directory, QUESTION_SETTINGS_FILE)
    # Use placeholder settings if the file is invalid, to report errors in the other files too.
    table = table or TomlTable(
        directory, QUESTION_SETTINGS_FILE, {"title": "?", "week": 1, "topics": []}, {}
    )
    table.validate_keys(
        *("title", "week", "topics", "difficulty", "exam", "attempts"),
        *("forbidden", "limits", "comparison", "hint"),
    )
    cases = _parse_cases(directory.get_subdirectory("cases"))
    solution = _parse_program(directory, "solution.py")
    if is_in_course and cases and not solution.strip():
        directory.add_error("solution.py", "A question with cases needs a solution.")
    wrong_directory = directory.get_subdirectory("wrong")
    comparison = table.get_optional_value("comparison", _parse_comparison, "lines")
    return QuestionDefinition(
        slug=directory.name,
        title=table.get_required_value("title", values.parse_title, ""),
        week=table.get_required_value(
            "week", values.create_integer_parser(0, values.MAX_WEEK_NUMBER), 1
        ),
        topics=_parse_topics(table, topic_slugs),
        statement=directory.read_text("question.md", required=is_in_course) or "",
        solution=solution,
        spec=Spec(
            cases=cases,
            prelude=_parse_program(directory, "prelude.py"),
            forbidden=table.get_optional_value("forbidden", values.parse_python_names, ()),
            limits=_parse_limits(table.get_table("limits")),
            comparison=cast(Comparison, comparison),
        ),
        difficulty=table.get_optional_value(
            "difficulty", values.create_choice_parser(DIFFICULTIES), ""
        ),
        exam=table.get_optional_value("exam", values.parse_boolean, False),
        attempts=table.get_optional_value(
            "attempts", values.create_integer_parser(1, MAX_ATTEMPTS), DEFAULT_EXAM_ATTEMPTS
        ),
        hint=table.get_optional_value("hint", values.parse_text, ""),
        wrong=tuple(
            WrongProgram(
                wrong_directory.get_original_name(name)[:-3], wrong_directory.read_text(name) or ""
            )
            for name in wrong_directory.list_file_names(".py")
        ),
    )


def get_case_sort_key(case: Case) -> tuple[bool, str]:
    return not case.is_sample, get_natural_sort_key(case.name)


def describe_unknown_topic(topic: str, topic_slugs: Collection[str]) -> str:
    suggestion = suggest_close_match(topic, topic_slugs) or " Add it to the course's topics first."
    return f'"{topic}" is not a topic.{suggestion}'


def _parse_comparison(value: object) -> str:
    name = values.parse_text(value).lower()
    aliases = {"line": "lines", "token": "tokens", "floats": "float"}
    return values.create_choice_parser(get_args(Comparison))(aliases.get(name, name))


def _parse_topics(table: TomlTable, topic_slugs: Collection[str] | None) -> tuple[str, ...]:
    raw_names: tuple[str, ...] = table.get_required_value("topics", values.parse_string_list, ())
    topics = tuple(dict.fromkeys(map(slugify_topic, raw_names)))
    for topic in topics:
        if topic_slugs is not None and topic not in topic_slugs:
            table.add_error("topics", describe_unknown_topic(topic, topic_slugs))
    return topics


def _parse_limits(table: TomlTable) -> Limits:
    table.validate_keys("cpu_seconds", *LIMIT_RANGES)
    size_limits = {
        key: table.get_optional_value(
            key, values.create_integer_parser(*bounds), getattr(Limits, key)
        )
        for key, bounds in LIMIT_RANGES.items()
    }
    cpu_seconds = table.get_optional_value(
        "cpu_seconds", values.create_number_parser(*CPU_SECONDS_RANGE), Limits.cpu_seconds
    )
    return Limits(cpu_seconds, **size_limits)


def _parse_program(directory: VirtualDirectory, name: str) -> str:
    source = directory.read_text(name) or ""
    if syntax_error := values.find_syntax_error(source):
        directory.add_error(name, syntax_error[1], syntax_error[0])
    return source


def _parse_cases(directory: VirtualDirectory) -> tuple[Case, ...]:
    for subdirectory in directory.subdirectories.values():
        directory.add_error(
            subdirectory.name, "Cases lie directly in cases/, not in a directory inside it."
        )
    case_names = set()
    for file_name in directory.files:
        if file_name.endswith(CASE_SUFFIXES):
            case_names.add(file_name.rpartition(".")[0])
        elif not file_name.startswith("readme") and not file_name.endswith(".py"):
            directory.add_error(
                file_name, "A case is NAME.in or NAME.call, with its answer in NAME.ans."
            )
    if len(case_names) > MAX_CASES:
        directory.add_error("", f"A question may have at most {MAX_CASES} cases.")
        return ()
    return tuple(
        sorted((_parse_case(directory, name) for name in case_names), key=get_case_sort_key)
    )


def _parse_case(directory: VirtualDirectory, name: str) -> Case:
    stdin_file_name, call_file_name, answer_file_name = (name + suffix for suffix in CASE_SUFFIXES)
    is_call = call_file_name in directory.files
    if is_call and stdin_file_name in directory.files:
        directory.add_error(
            call_file_name, f"A case is input or a call, but there is a {stdin_file_name} as well."
        )
    elif not is_call and stdin_file_name not in directory.files:
        directory.add_error(
            answer_file_name,
            f"This answer has no {stdin_file_name} (which may be empty) or {call_file_name}.",
        )
    input_text = directory.read_text(call_file_name if is_call else stdin_file_name)
    expected = directory.read_text(answer_file_name, required=True)
    if not is_call:
        return Case(name, input_text or "", expected or "")
    if input_text is not None and (
        syntax_error := values.find_syntax_error(input_text.strip(), "eval")
    ):
        directory.add_error(
            call_file_name,
            f"A call is one expression, such as double(2). {syntax_error[1]}",
            syntax_error[0],
        )
    if expected is not None and not values.is_literal(expected):
        message = "A call's answer is a Python literal, such as 4, 'text' or [1, 2]."
        directory.add_error(answer_file_name, message, 1)
    return Case(name, (input_text or "").strip(), (expected or "").strip(), kind=CaseKind.CALL)
