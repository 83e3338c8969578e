"""Convert a stored course to the course format."""

from contextlib import suppress

from challenge.courses.content.topics import TopicEntry, get_builtin_topics
from challenge.courses.course_format import (
    CourseDefinition,
    CourseFormatError,
    NotesFile,
    QuestionDefinition,
    WeekDates,
    WrongProgram,
)
from challenge.courses.course_format.course import parse_course_with_errors
from challenge.courses.course_format.files import get_natural_sort_key, is_ignored_name
from challenge.courses.course_format.serialization import serialize_course
from challenge.courses.course_format.values import is_slug, is_topic_slug
from challenge.courses.models import Course, Question, Topic

DEFAULT_AREA = "other"


def export_course(course: Course) -> CourseDefinition:
    week_rows = course.weeks.values_list("number", "opens", "closes", "exam_opens", "exam_closes")
    return CourseDefinition(
        slug=course.slug,
        title=course.title,
        timezone=course.timezone,
        weeks=tuple(WeekDates(*week_row) for week_row in week_rows),
        topics=tuple(
            TopicEntry(topic.slug, topic.area.strip() or DEFAULT_AREA, topic.description)
            for topic in get_exportable_topics(course)
        ),
        notes=tuple(NotesFile(page.slug, page.source) for page in course.note_pages.all()),
        questions=tuple(map(export_question, get_exportable_questions(course))),
    )


def round_trip_course(course: Course) -> CourseDefinition:
    """Export and reparse `course`, which normalizes line endings and whitespace."""
    with suppress(CourseFormatError):
        return parse_course_with_errors(serialize_course(export_course(course)), [])[0]
    return CourseDefinition(course.slug, course.title, course.timezone)


def get_exportable_topics(course: Course) -> list[Topic]:
    """Return the topics of `course`, except built-in ones, which topics.toml cannot redefine."""
    builtin_slugs = {topic.slug for topic in get_builtin_topics()}
    topics = course.topics.exclude(slug__in=builtin_slugs)
    return [topic for topic in topics if is_topic_slug(topic.slug)]


def get_exportable_questions(course: Course) -> list[Question]:
    """Return the questions of `course` that are active, local and have a valid directory name."""
    questions = [
        question
        for question in course.questions.filter(retired=False, url="")
        if is_slug(question.slug)
        and not is_ignored_name(question.slug)
        and all(map(is_topic_slug, question.topics))
    ]
    # Directory names are case-insensitive. On a collision, prefer the question with a statement.
    prioritized_questions = sorted(
        questions, key=lambda question: (bool(question.statement), -question.pk)
    )
    unique_questions = set(
        {question.slug.lower(): question for question in prioritized_questions}.values()
    )
    return [question for question in questions if question in unique_questions]


def export_question(question: Question) -> QuestionDefinition:
    # PostgreSQL does not preserve the order of JSON keys.
    wrong_program_names = sorted(
        question.wrong_programs, key=lambda name: get_natural_sort_key(f"{name}.py")
    )
    return QuestionDefinition(
        slug=question.slug,
        title=question.title if question.title.strip() else question.slug,
        week=question.week,
        topics=tuple(question.topics),
        statement=question.statement,
        solution=question.solution,
        spec=question.spec,
        difficulty=question.difficulty,
        exam=question.exam,
        attempts=question.attempts,
        hint=question.hint,
        wrong=tuple(
            WrongProgram(name, question.wrong_programs[name]) for name in wrong_program_names
        ),
    )
