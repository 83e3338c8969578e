"""Course content that an external site sends through the API. Omitted fields are unchanged."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from challenge.common.exceptions import UserError
from challenge.courses.actions import authoring, loading, lock_course
from challenge.courses.actions.loading import Fields
from challenge.courses.content.topics import slugify_topic
from challenge.courses.course_format import CourseFormatError, values
from challenge.courses.course_format.question import describe_unknown_topic, normalize_question
from challenge.courses.course_format.validation import validate_solutions
from challenge.courses.models import Course, NoteSection, Question
from challenge.courses.queries.catalogue import CourseTopic, get_catalogue
from challenge.courses.queries.courses import get_next_position
from challenge.courses.queries.export import export_question
from judge.spec import Spec

SPEC_FIELDS = ("cases", "prelude", "forbidden", "limits", "comparison")
FIELD_BY_FILE_NAME = {"solution.py": "solution", "prelude.py": "prelude"}


def ensure_course(slug: str) -> Course:
    try:
        slug = values.parse_slug(slug)
    except ValueError as error:
        raise UserError(str(error), "course") from None
    return Course.objects.get_or_create({"title": slug}, slug=slug)[0]


def save_topic(course: Course, name: str, changes: Fields) -> CourseTopic:
    try:
        slug = values.parse_topic(name)
    except ValueError as error:
        raise UserError(str(error), "id") from None
    existing_topic = get_catalogue(course).topics.get(slug)
    if existing_topic and replace(existing_topic, **changes) == existing_topic:
        return existing_topic
    with transaction.atomic():
        lock_course(course)
        defaults = (
            {"area": existing_topic.area, "description": existing_topic.description}
            if existing_topic
            else {}
        )
        topic, _ = course.topics.get_or_create(
            slug=slug, defaults=defaults | {"position": get_next_position(course.topics.all())}
        )
        loading.save_fields(topic, changes, edited_in_browser=True)
        return get_catalogue(course).topics[slug]


def save_note_section(course: Course, slug: str, changes: Fields) -> NoteSection:
    changes = changes | {"topics": _validate_topics(course, changes["topics"])}
    section = course.note_sections.filter(slug=slug).first()
    if section and all(getattr(section, key) == value for key, value in changes.items()):
        return section
    with transaction.atomic():
        lock_course(course)
        return course.note_sections.update_or_create(slug=slug, defaults=changes)[0]


def delete_note_section(section: NoteSection) -> None:
    section.delete()


def validate_question_changes(course: Course, slug: str, changes: Fields) -> tuple[Fields, str]:
    """Validate `changes` by the rules of the course format.

    Return the fields to store, and a warning if the solution could not be judged.
    """
    question = course.questions.filter(slug=slug).first() or Question(slug=slug, title=slug)
    fields = {key: value for key, value in changes.items() if key not in SPEC_FIELDS}
    if "topics" in fields:
        fields["topics"] = _validate_topics(course, fields["topics"])
    if spec_changes := {key: changes[key] for key in SPEC_FIELDS if key in changes}:
        fields["spec"] = replace(question.spec, **spec_changes)
    warning = ""
    if "spec" in fields or "solution" in fields:
        fields["spec"], fields["solution"], warning = _validate_spec_and_solution(
            course, question, fields
        )
    return fields, warning


@transaction.atomic
def save_question(course: Course, slug: str, fields: Fields) -> Question:
    question, is_new = course.questions.get_or_create(slug=slug, defaults={"title": slug})
    if is_new or loading.find_changed_fields(question, fields):
        loading.save_fields(question, fields, edited_in_browser=True)
    return question


def _validate_topics(course: Course, raw_topic_names: Sequence[str]) -> list[str]:
    course_topics = get_catalogue(course).topics
    slugs = list(dict.fromkeys(map(slugify_topic, raw_topic_names)))
    for slug in slugs:
        if slug not in course_topics:
            raise UserError(describe_unknown_topic(slug, course_topics), "topics")
    return slugs


def _validate_spec_and_solution(
    course: Course, question: Question, fields: Fields
) -> tuple[Spec, str, str]:
    stored_question = export_question(question)
    solution, spec = (
        fields.get("solution", stored_question.solution),
        fields.get("spec", stored_question.spec),
    )
    if len({case.name.lower() for case in spec.cases}) < len(spec.cases):
        raise UserError("Two cases have the same name.", "cases")
    try:
        values.parse_python_names(list(spec.forbidden))
    except ValueError as error:
        raise UserError(str(error), "forbidden") from None
    try:
        raw_question = replace(stored_question, solution=solution, spec=spec)
        normalized_question = normalize_question(raw_question, get_catalogue(course).topics)
        warning = (
            validate_solutions([normalized_question], authoring.JUDGING_TIMEOUT_SECONDS)
            if normalized_question != stored_question
            else ""
        )
    except CourseFormatError as format_error:
        file_error = format_error.errors[0]
        directory, _, file_name = file_error.file.rpartition("/")
        if directory.endswith("cases"):
            raise UserError(
                f"Case {file_name.rpartition('.')[0]}: {file_error.message}", "cases"
            ) from None
        raise UserError(file_error.message, FIELD_BY_FILE_NAME.get(file_name)) from None
    return normalized_question.spec, normalized_question.solution, warning
