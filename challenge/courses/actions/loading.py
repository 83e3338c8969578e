"""Store a course definition atomically, and detect conflicts with edits made in the browser."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

from django.db import models, transaction

from challenge.common.exceptions import UserError
from challenge.courses.content.notes import parse_page
from challenge.courses.content.topics import BUILTIN_DIRECTORY
from challenge.courses.course_format import (
    CourseDefinition,
    NotesFile,
    QuestionDefinition,
    read_course,
)
from challenge.courses.models import Course, NotePage, Question, Topic, Week
from challenge.courses.queries import get_used_topic_slugs
from challenge.courses.queries.export import (
    get_exportable_questions,
    get_exportable_topics,
    round_trip_course,
)

Fields = dict[str, Any]
Row = Course | Week | Topic | NotePage | Question

QUESTION, PAGE, WEEK, TOPIC = "question", "notes page", "week", "topic"
PAGE_ORDER = "the order of the notes pages"


class EditConflictError(UserError):
    def __init__(self, names: list[str]) -> None:
        super().__init__(
            "Nothing was loaded, because it would undo changes made in the browser to: "
            f"{', '.join(names)}."
        )


@dataclass
class Changes:
    """The rows that a load changed, as labels such as `question leg-count`."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    overwritten: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        names_by_verb = {
            "added": self.added,
            "updated": self.updated,
            "retired or removed": self.removed,
        }
        count_descriptions = [
            f"{len(names)} {verb}" for verb, names in names_by_verb.items() if names
        ]
        return ", ".join(count_descriptions) or "nothing changed"


@dataclass(frozen=True)
class LoadResult:
    course: Course
    created: bool
    changes: Changes
    cases_changed: list[str]
    """Slugs of the questions whose spec changed, so that stored verdicts may be outdated."""


def read_example_course() -> CourseDefinition:
    return read_course(BUILTIN_DIRECTORY.parent / "example")


@transaction.atomic
def load_course(definition: CourseDefinition, *, overwrite: bool = False) -> LoadResult:
    settings = {"title": definition.title, "timezone": definition.timezone}
    course, is_created = Course.objects.select_for_update().get_or_create(
        settings, slug=definition.slug
    )
    changes = Changes()
    _update_row(course, settings, "the course's title or time zone", changes)
    previous_specs = {question.slug: question.spec for question in course.questions.all()}
    incoming_fields = _get_fields_by_kind(definition)
    get_exported_fields = cache(lambda: _get_fields_by_kind(round_trip_course(course)))

    def store_rows(
        kind: str, rows: models.Manager[Any], key: str, should_keep: Callable[[Any], bool]
    ) -> None:
        stored_rows, loaded_fields = (
            {getattr(row, key): row for row in rows.all()},
            incoming_fields[kind],
        )
        new_names = [name for name in loaded_fields if name not in stored_rows]
        rows.bulk_create(
            rows.model(course=course, **{key: name}, **loaded_fields[name]) for name in new_names
        )
        changes.added += [f"{kind} {name}" for name in new_names]
        for name, row in stored_rows.items():
            if name in loaded_fields:
                fields = loaded_fields[name]
                # Ignore differences that export normalization causes, such as trailing whitespace.
                if find_changed_fields(row, fields) and fields == get_exported_fields()[kind].get(
                    name
                ):
                    fields = {}
                _update_row(row, fields, f"{kind} {name}", changes)
            elif not should_keep(row):
                _remove_row(row, f"{kind} {name}", changes)

    # Questions created by a log import or the API are not retired when the definition omits them.
    retirable_ids = {
        question.pk
        for question in get_exportable_questions(course)
        if question.statement or question.spec.cases
    }
    store_rows(
        QUESTION, course.questions, "slug", lambda question: question.pk not in retirable_ids
    )
    _record_page_order_change(course, list(incoming_fields[PAGE]), changes)
    store_rows(PAGE, course.note_pages, "slug", lambda page: False)
    set_row_order(course.note_pages.all(), list(incoming_fields[PAGE]))
    # Dates set in the browser do not conflict with a definition that omits the week.
    store_rows(WEEK, course.weeks, "number", lambda week: week.edited_in_browser)
    removable_slugs = {
        topic.slug for topic in get_exportable_topics(course)
    } - get_used_topic_slugs(course)
    store_rows(TOPIC, course.topics, "slug", lambda topic: topic.slug not in removable_slugs)
    set_row_order(course.topics.all(), list(incoming_fields[TOPIC]))

    if changes.overwritten and not overwrite:
        raise EditConflictError(changes.overwritten)
    changed_slugs = [
        question.slug
        for question in definition.questions
        if previous_specs.get(question.slug, question.spec) != question.spec
    ]
    return LoadResult(course, is_created, changes, changed_slugs)


def set_row_order[M: (NotePage, Topic)](rows: models.QuerySet[M], slugs: Sequence[str]) -> None:
    """Renumber `position` to follow `slugs`, unless those rows are already in that order."""
    positions = {slug: position for position, slug in enumerate(slugs)}
    listed_rows = [row for row in rows if row.slug in positions]
    has_ties = len({row.position for row in listed_rows}) < len(listed_rows)
    if has_ties or [row.slug for row in listed_rows] != list(slugs):
        for row in listed_rows:
            row.position = positions[row.slug]
        rows.bulk_update(listed_rows, ["position"])


def get_question_fields(question: QuestionDefinition) -> Fields:
    return _omit_keys(vars(question), "slug", "wrong") | {
        "topics": list(question.topics),
        "wrong_programs": {program.name: program.source for program in question.wrong},
    }


def get_page_fields(page: NotesFile) -> Fields:
    return {"title": parse_page(page.slug, page.text).title[:200], "source": page.text}


def find_changed_fields(row: Row, fields: Fields) -> set[str]:
    return {key for key, value in fields.items() if getattr(row, key) != value}


def save_fields(row: Row, fields: Fields, *, edited_in_browser: bool) -> None:
    for key, value in fields.items():
        setattr(row, key, value)
    row.edited_in_browser = edited_in_browser
    row.save()


def _get_fields_by_kind(definition: CourseDefinition) -> dict[str, dict[Any, Fields]]:
    return {
        QUESTION: {
            question.slug: get_question_fields(question) | {"retired": False}
            for question in definition.questions
        },
        PAGE: {page.slug: get_page_fields(page) for page in definition.notes},
        WEEK: {week.number: _omit_keys(asdict(week), "number") for week in definition.weeks},
        TOPIC: {topic.slug: _omit_keys(asdict(topic), "slug") for topic in definition.topics},
    }


def _record_page_order_change(course: Course, slugs: Sequence[str], changes: Changes) -> None:
    edited_flags_by_slug = dict(
        course.note_pages.filter(slug__in=slugs).values_list("slug", "edited_in_browser")
    )
    reordered_slugs = [slug for slug in slugs if slug in edited_flags_by_slug]
    if moved_slugs := [
        old_slug
        for old_slug, new_slug in zip(edited_flags_by_slug, reordered_slugs, strict=True)
        if old_slug != new_slug
    ]:
        changes.updated.append(PAGE_ORDER)
        if any(edited_flags_by_slug[slug] for slug in moved_slugs):
            changes.overwritten.append(PAGE_ORDER)


def _update_row(row: Row, fields: Fields, name: str, changes: Changes) -> None:
    if changed_fields := find_changed_fields(row, fields):
        changes.updated.append(name)
        # `wrong_programs` is not editable in the browser, so changing it is not a conflict.
        if row.edited_in_browser and changed_fields != {"wrong_programs"}:
            changes.overwritten.append(name)
    if changed_fields or row.edited_in_browser:
        save_fields(row, {key: fields[key] for key in changed_fields}, edited_in_browser=False)


def _remove_row(row: Row, name: str, changes: Changes) -> None:
    changes.removed.append(name)
    if row.edited_in_browser:
        changes.overwritten.append(name)
    if isinstance(row, Question):
        save_fields(row, {"retired": True}, edited_in_browser=False)
    else:
        row.delete()


def _omit_keys(fields: Fields, *keys: str) -> Fields:
    return {key: value for key, value in fields.items() if key not in keys}
