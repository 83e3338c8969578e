"""Parse a course directory, collecting all validation errors in one pass."""

from collections.abc import Callable, Collection, Mapping
from datetime import time
from pathlib import Path

from django.utils.text import slugify

from challenge.common.exceptions import UserError, suggest_close_match
from challenge.courses.content.notes import find_topic_tags, parse_page
from challenge.courses.content.topics import TopicEntry, get_builtin_topics, slugify_topic
from challenge.courses.course_format import values
from challenge.courses.course_format.definitions import CourseDefinition, NotesFile, WeekDates
from challenge.courses.course_format.errors import CourseFormatError, FileError
from challenge.courses.course_format.files import (
    VirtualDirectory,
    get_natural_sort_key,
    read_directory_files,
)
from challenge.courses.course_format.question import describe_unknown_topic, parse_question
from challenge.courses.course_format.toml_table import TomlTable

COURSE_SETTINGS_FILE = "course.toml"
DEFAULT_TIMES = {
    "opens": time(),
    "closes": values.END_OF_DAY,
    "exam_opens": time(),
    "exam_closes": values.END_OF_DAY,
}


def read_course(path: str | Path) -> CourseDefinition:
    return _require_no_errors(*read_course_with_errors(Path(path)))


def parse_course(files: Mapping[str, bytes]) -> CourseDefinition:
    return _require_no_errors(*parse_course_with_errors(files, []))


def read_course_with_errors(path: Path) -> tuple[CourseDefinition, list[FileError]]:
    """Return the course at `path` without its invalid questions, and the validation errors."""
    if path.is_dir() and not any(path.glob("[Cc][Oo][Uu][Rr][Ss][Ee].*")):
        raise UserError(f"{path} is not a course directory: it has no {COURSE_SETTINGS_FILE}.")
    errors: list[FileError] = []
    return parse_course_with_errors(read_directory_files(path, errors, symlink_root=path), errors)


def _require_no_errors(course: CourseDefinition, errors: list[FileError]) -> CourseDefinition:
    if errors:
        raise CourseFormatError(errors)
    return course


def parse_course_with_errors(
    files: Mapping[str, bytes], errors: list[FileError]
) -> tuple[CourseDefinition, list[FileError]]:
    root_directory = VirtualDirectory.from_files(files, errors)
    root_directory.report_misspelled_names(
        COURSE_SETTINGS_FILE, "topics.toml", "notes", "questions"
    )
    slug, title, zone_name = "", "", "UTC"
    if table := TomlTable.from_file(root_directory, COURSE_SETTINGS_FILE):
        table.validate_keys("slug", "title", "timezone", "weeks", "notes_order", "topics_order")
        slug = table.get_required_value("slug", values.parse_slug, slug)
        title = table.get_required_value("title", values.parse_title, title)
        zone_name = table.get_required_value("timezone", values.parse_timezone, zone_name)
    weeks = _parse_weeks(table, zone_name) if table else ()
    topics = _parse_topics(root_directory)
    topic_slugs = {topic.slug for topic in (*get_builtin_topics(), *topics)}
    notes = _parse_notes(root_directory.get_subdirectory("notes"), topic_slugs)
    if table:
        notes = _apply_order(table, "notes_order", notes, _get_page_slug)
        topics = _apply_order(table, "topics_order", topics, slugify_topic)
    questions = []
    for directory in root_directory.get_subdirectory("questions").subdirectories.values():
        try:
            values.parse_slug(directory.name)
        except ValueError as error:
            directory.add_error("", f"Rename this directory: {error}")
        previous_error_count = len(errors)
        question = parse_question(directory, topic_slugs)
        if len(errors) == previous_error_count:
            questions.append(question)
    questions.sort(key=lambda question: (question.week, get_natural_sort_key(question.slug)))
    return CourseDefinition(slug, title, zone_name, weeks, topics, notes, tuple(questions)), errors


def find_notes_errors(text: str, topic_slugs: Collection[str]) -> list[tuple[int, str]]:
    sections = parse_page("", text).sections
    errors = []
    for line_number, topic_slug in find_topic_tags(text):
        if not sections or line_number < sections[0].line:
            errors.append(
                (line_number, "A topics line goes under the heading of the section it tags.")
            )
        elif topic_slug not in topic_slugs:
            errors.append((line_number, describe_unknown_topic(topic_slug, topic_slugs)))
    return errors


def _parse_weeks(course_table: TomlTable, zone_name: str) -> tuple[WeekDates, ...]:
    weeks: dict[int, WeekDates] = {}
    for table in course_table.get_table_array("weeks"):
        table.validate_keys("number", *DEFAULT_TIMES)
        week_number = table.get_required_value(
            "number", values.create_integer_parser(0, values.MAX_WEEK_NUMBER), -1
        )
        if week_number in weeks and week_number >= 0:
            table.add_error("number", f"Week {week_number} is listed twice.")
        timestamps_by_key = {
            key: table.get_optional_value(
                key, values.create_datetime_parser(zone_name, time_of_day), None
            )
            for key, time_of_day in DEFAULT_TIMES.items()
        }
        for opens_key, closes_key in [("opens", "closes"), ("exam_opens", "exam_closes")]:
            if (
                (opens_at := timestamps_by_key[opens_key])
                and (closes_at := timestamps_by_key[closes_key])
                and closes_at <= opens_at
            ):
                table.add_error(closes_key, f"{closes_key} should be later than {opens_key}.")
        weeks[week_number] = WeekDates(week_number, **timestamps_by_key)
    return tuple(weeks[week_number] for week_number in sorted(weeks))


def _parse_topics(root: VirtualDirectory) -> tuple[TopicEntry, ...]:
    """Return the topics in the topics.toml of `root`, excluding built-in topics."""
    topics_table = TomlTable.from_file(root, "topics.toml", required=False)
    if topics_table is None:
        return ()
    builtin_slugs = {topic.slug for topic in get_builtin_topics()}
    topics: dict[str, TopicEntry] = {}
    for area in topics_table.values:
        table = topics_table.get_table(area)
        for key in table.values:
            try:
                slug = values.parse_topic(key)
                topic = TopicEntry(
                    slug,
                    values.parse_area(area),
                    table.get_optional_value(key, values.parse_description, ""),
                )
            except ValueError as error:
                table.add_error(key, str(error))
                continue
            if slug in topics:
                table.add_error(key, f'The topic "{slug}" is listed twice.')
            topics[slug] = topic
    return tuple(topic for slug, topic in topics.items() if slug not in builtin_slugs)


def _parse_notes(
    directory: VirtualDirectory, topic_slugs: Collection[str]
) -> tuple[NotesFile, ...]:
    for name in directory.files:
        if name.endswith((".md.txt", ".markdown")):
            directory.add_error(name, "A page of notes is a file whose name ends in .md.")
    for subdirectory in directory.subdirectories.values():
        for name in subdirectory.list_file_names(".md"):
            subdirectory.add_error(
                name, "Pages lie directly in notes/, not in a directory inside it."
            )
    pages: dict[str, NotesFile] = {}
    for name in directory.list_file_names(".md"):
        slug = _get_page_slug(name)
        if not slug or slug in pages:
            directory.add_error(
                name, "Give this page a name of its own, with letters a to z or digits."
            )
        pages[slug] = NotesFile(slug, directory.read_text(name) or "")
        for line_number, message in find_notes_errors(pages[slug].text, topic_slugs):
            directory.add_error(name, message, line_number)
    return tuple(pages[slug] for slug in sorted(pages, key=get_natural_sort_key))


def _get_page_slug(file_name: str) -> str:
    return slugify(file_name.lower().removesuffix(".md"))[: values.MAX_SLUG_LENGTH]


def _apply_order[Item: (NotesFile, TopicEntry)](
    table: TomlTable, key: str, entries: tuple[Item, ...], get_slug: Callable[[str], str]
) -> tuple[Item, ...]:
    """Return `entries` with those listed in `table.values[key]` first, in the listed order."""
    entries_by_slug = {entry.slug: entry for entry in entries}
    listed_entries: dict[str, Item] = {}
    names: tuple[str, ...] = table.get_optional_value(key, values.parse_string_list, ())
    for name in names:
        if (slug := get_slug(name)) in entries_by_slug:
            listed_entries[slug] = entries_by_slug[slug]
        else:
            suggestion = suggest_close_match(slug, entries_by_slug)
            table.add_error(key, f'{key}: "{name}" is not in this course\'s files.{suggestion}')
    return tuple((listed_entries | entries_by_slug).values())
