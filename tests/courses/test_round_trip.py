"""Exporting a course and importing the zip unchanged is lossless."""

import io
from dataclasses import replace

import pytest
from django.db import transaction
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from challenge.courses.actions import authoring, ensure_topics, external_content
from challenge.courses.actions.loading import EditConflictError, load_course, read_example_course
from challenge.courses.course_format import CourseFormatError, NotesFile
from challenge.courses.course_format.archive import read_zip, zip_course
from challenge.courses.queries.export import export_course
from tests.courses.small_course import FILES, build_course
from tests.fixtures import create_signed_in_client

pytestmark = pytest.mark.django_db

WRONG_PROGRAM_FILES = {"questions/double/wrong/Text.2.py": "print(input() * 2)\n"}
PAGE_FILES = {"notes/2-b.md": "# B", "notes/10-a.md": "# A"}

lines = st.text('aé £"\\\ufeff', min_size=1, max_size=4)
texts = st.text("aé \r\n\t\ufeff", max_size=6)
topic_slugs = st.sampled_from(["zip", "maps", "a.b", "größe", "range", "x" * 100])
question_slugs = st.sampled_from(["double", "Double", "new", "NEW", "__pycache__", "week 1/2"])
question_fields = st.fixed_dictionaries(
    {},
    optional={
        "title": lines,
        "hint": texts,
        "statement": texts,
        "retired": st.booleans(),
        "opened_by_staff": st.booleans(),
        "url": st.just("https://example.org/"),
    },
)
topic_fields = st.fixed_dictionaries(
    {}, optional={"area": st.sampled_from(["", " ", "games", "x "]), "description": lines}
)
page_slugs = st.sampled_from(["zebra", "Apple", "10", "9", "rolling"])


def save_page(course, slug, text):
    authoring.save_page(course, NotesFile(slug, text), is_new=not has_page(course, slug.lower()))


def has_page(course, slug):
    return course.note_pages.filter(slug=slug).exists()


def move_last_page(course, index):
    authoring.move_page(course.note_pages.last(), index)


edits = st.one_of(
    st.tuples(st.just(external_content.save_question), question_slugs, question_fields),
    st.tuples(st.just(external_content.save_topic), topic_slugs, topic_fields),
    st.tuples(st.just(ensure_topics), st.lists(topic_slugs | st.just("a,b"), max_size=3)),
    st.tuples(st.just(save_page), page_slugs, texts),
    st.tuples(st.just(move_last_page), st.integers(0, 3)),
)


def download_course(course):
    return read_zip(io.BytesIO(zip_course(export_course(course))))


def dump_content(course):
    """Return the content rows of `course` in display order, without `ignored_columns`."""
    ignored_columns = {"position", "edited_in_browser"}
    return [
        [
            {key: value for key, value in row.items() if key not in ignored_columns}
            for row in rows.values()
        ]
        for rows in (course.questions, course.note_pages, course.topics, course.weeks)
    ]


def get_page_slugs(course):
    return list(course.note_pages.values_list("slug", flat=True))


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(edits, min_size=3, max_size=10))
def test_uploading_exported_course_changes_nothing(edits):
    with transaction.atomic():
        course = load_course(build_course(WRONG_PROGRAM_FILES)).course
        for apply_edit, *arguments in edits:
            apply_edit(course, *arguments)
        expected, downloaded_course = dump_content(course), download_course(course)

        result = authoring.update_course(course, downloaded_course, overwrite=False)
        assert str(result.changes) == "nothing changed"
        assert dump_content(course) == expected

        copied_course = load_course(replace(downloaded_course, slug="copy")).course
        assert get_page_slugs(copied_course) == get_page_slugs(course)
        copied_topics = [topic.slug for topic in copied_course.topics.all()]
        assert copied_topics == [topic.slug for topic in export_course(course).topics]
        transaction.set_rollback(True)


def test_example_course_export_includes_wrong_programs():
    example_course = read_example_course()
    assert any(question.wrong for question in example_course.questions)
    assert download_course(load_course(example_course).course) == example_course


def test_browser_edit_preserves_wrong_programs():
    course = load_course(build_course(WRONG_PROGRAM_FILES)).course
    question, _ = export_course(course).questions
    authoring.save_question(course, replace(question, title="Twice"), is_new=False)
    (program,) = download_course(course).questions[0].wrong
    assert (program.name, program.source) == ("Text.2", "print(input() * 2)\n")


def test_notes_order_puts_listed_pages_first_and_rejects_unknown_names():
    def load_page_order(names):
        settings = {"course.toml": f"{FILES['course.toml']}notes_order = {names}"}
        return [page.slug for page in build_course(PAGE_FILES | settings).notes]

    assert load_page_order(["Rolling.md"]) == ["rolling", "2-b", "10-a"]
    with pytest.raises(CourseFormatError, match=r'course.toml:4: .*"roling".*mean "rolling"'):
        load_page_order(["roling"])


def test_page_reorder_is_idempotent_and_conflicts_with_load(course, teacher):
    definition = replace(build_course(PAGE_FILES), slug=course.slug)
    load_course(definition)
    client, url = (
        create_signed_in_client(teacher),
        reverse("staff:move_page", args=["python", "rolling"]),
    )
    for _ in range(2):
        assert client.post(url, {"index": 1}).status_code == 302
        assert get_page_slugs(course) == ["2-b", "rolling", "10-a"]
    assert client.post(url, {"index": "up"}).status_code == 400
    with pytest.raises(EditConflictError, match="the order of the notes pages"):
        load_course(definition)
    load_course(definition, overwrite=True)
    assert get_page_slugs(course) == ["2-b", "10-a", "rolling"]


def test_new_page_is_last_after_deletions():
    course = load_course(build_course(PAGE_FILES)).course
    course.note_pages.exclude(slug="rolling").delete()
    save_page(course, "added", "# Added")
    assert get_page_slugs(course) == ["rolling", "added"]
