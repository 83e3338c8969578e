"""Course edits from the browser, validated by the rules of the course format."""

from dataclasses import replace

from django.db import transaction
from django.utils.text import slugify

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.actions import enrol_user, loading, lock_course
from challenge.courses.course_format import (
    CourseDefinition,
    NotesFile,
    QuestionDefinition,
    TopicEntry,
)
from challenge.courses.course_format.course import find_notes_errors
from challenge.courses.course_format.question import normalize_question
from challenge.courses.course_format.validation import validate_solutions
from challenge.courses.models import Course, NotePage, Question, Role, Topic
from challenge.courses.queries import get_topic_slugs, get_used_topic_slugs
from challenge.courses.queries.courses import get_next_position

JUDGING_TIMEOUT_SECONDS = 20
"""The maximum time that one request spends judging solutions."""


@transaction.atomic
def create_course(definition: CourseDefinition, teacher: User) -> Course:
    # Check the slug first: `load_course` would update an existing course with that slug.
    result = (
        loading.load_course(definition, overwrite=True)
        if _is_slug_available(definition.slug)
        else None
    )
    if result is None or not result.created:
        raise UserError(f'Another course is already called "{definition.slug}".', "slug")
    loading.save_fields(result.course, {}, edited_in_browser=True)
    enrol_user(result.course, teacher, Role.TEACHER)
    return result.course


def update_course(
    course: Course, definition: CourseDefinition, *, overwrite: bool
) -> loading.LoadResult:
    """Load `definition` into `course` and return the changes.

    The slug and title of `definition` are ignored, so that no other course can be overwritten.
    """
    stored_slugs = set(course.questions.values_list("slug", flat=True))
    is_unrelated = definition.slug != course.slug and stored_slugs.isdisjoint(
        question.slug for question in definition.questions
    )
    if stored_slugs and is_unrelated and not overwrite:
        raise UserError(
            f'"{definition.title}" has no question in common with this course, '
            "so nothing was loaded. "
            "Tick the box if you do mean to replace the whole course."
        )
    renamed_definition = replace(definition, slug=course.slug, title=course.title)
    return loading.load_course(renamed_definition, overwrite=overwrite)


def validate_question(
    course: Course, raw_question: QuestionDefinition
) -> tuple[QuestionDefinition, str]:
    """Return `raw_question` normalized, and a warning if its solution could not be judged."""
    question = normalize_question(raw_question, get_topic_slugs(course))
    return question, validate_solutions([question], JUDGING_TIMEOUT_SECONDS)


def save_question(course: Course, question: QuestionDefinition, *, is_new: bool) -> None:
    """Store `question`. Call `validate_question` first, so that judging holds no database lock."""
    _save_row(Question, course, question.slug, loading.get_question_fields(question), is_new)


def set_question_retired(question: Question, is_retired: bool) -> None:
    _save_row(Question, question.course, question.slug, {"retired": is_retired}, is_new=False)


def set_exam_opened(question: Question, is_opened: bool) -> None:
    """Set `question.opened_by_staff` to `is_opened`, without setting `edited_in_browser`.

    The field is not in the course format, so a load cannot overwrite it.
    """
    if is_opened and not question.exam:
        raise UserError("Only an exam question can be opened early.")
    question.opened_by_staff = is_opened
    question.save(update_fields=["opened_by_staff"])


def save_page(course: Course, page: NotesFile, *, is_new: bool) -> str:
    """Validate and store `page`, and return its slug, normalized as for a file name."""
    if notes_errors := find_notes_errors(page.text, get_topic_slugs(course)):
        raise UserError(
            "\n".join(f"Line {line}: {message}" for line, message in notes_errors), "source"
        )
    fields = loading.get_page_fields(page)
    fields |= {"position": get_next_position(course.note_pages.all())} if is_new else {}
    slug = slugify(page.slug)
    _save_row(NotePage, course, slug, fields, is_new)
    return slug


def save_topic(course: Course, topic: TopicEntry, *, is_new: bool) -> None:
    if is_new and topic.slug in get_topic_slugs(course):
        raise UserError(f'There is already a topic called "{topic.slug}".', "slug")
    fields: loading.Fields = {"area": topic.area, "description": topic.description}
    fields |= {"position": get_next_position(course.topics.all())} if is_new else {}
    _save_row(Topic, course, topic.slug, fields, is_new)


@transaction.atomic
def move_page(page: NotePage, index: int) -> None:
    """Move `page` to the zero-based `index`, or to the end if `index` is out of range."""
    lock_course(page.course)
    pages = page.course.note_pages
    slugs = list(pages.values_list("slug", flat=True))
    reordered_slugs = [slug for slug in slugs if slug != page.slug]
    reordered_slugs.insert(index, page.slug)
    if page.slug in slugs and reordered_slugs != slugs:
        loading.set_row_order(pages.all(), reordered_slugs)
        pages.filter(pk=page.pk).update(edited_in_browser=True)


def delete_page(page: NotePage) -> None:
    page.delete()


@transaction.atomic
def delete_topic(topic: Topic) -> None:
    if topic.slug in get_used_topic_slugs(topic.course):
        raise UserError(f'Questions or notes still use "{topic.slug}". Take it off them first.')
    topic.delete()


def _is_slug_available(slug: str) -> bool:
    return not Course.objects.filter(slug__iexact=slug).exists()


@transaction.atomic
def _save_row[Row: (Question, NotePage, Topic)](
    model: type[Row], course: Course, slug: str, fields: loading.Fields, is_new: bool
) -> None:
    lock_course(course)
    rows = model.objects.filter(course=course)
    if is_new and rows.filter(slug__iexact=slug).exists():
        raise UserError(f'The name "{slug}" is taken. Choose another.', "slug")
    row = rows.filter(slug=slug).first() or model(course=course, slug=slug)
    if row.pk is None or loading.find_changed_fields(row, fields):
        loading.save_fields(row, fields, edited_in_browser=True)
