"""Parse, validate and serialize course directories. This package has no database access."""

from challenge.courses.content.topics import TopicEntry, get_builtin_topics
from challenge.courses.course_format.course import parse_course, read_course
from challenge.courses.course_format.definitions import (
    CourseDefinition,
    NotesFile,
    QuestionDefinition,
    WeekDates,
    WrongProgram,
)
from challenge.courses.course_format.errors import CourseFormatError, FileError
from challenge.courses.course_format.question import read_question

__all__ = [
    "CourseDefinition",
    "CourseFormatError",
    "FileError",
    "NotesFile",
    "QuestionDefinition",
    "TopicEntry",
    "WeekDates",
    "WrongProgram",
    "get_builtin_topics",
    "parse_course",
    "read_course",
    "read_question",
]
