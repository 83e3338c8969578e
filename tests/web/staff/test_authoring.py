import io
from dataclasses import replace

import pytest
from django.utils import timezone

from challenge.courses.course_format.archive import read_zip
from challenge.courses.models import Course, Question
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.actions.rejudging import continue_rejudge
from challenge.submissions.models import Progress
from judge import Case
from tests.courses.small_course import build_files, build_zip
from tests.fixtures import (
    DOUBLE_SPEC,
    DOUBLE_WRONG_PROGRAM,
    create_question,
    create_signed_in_client,
)
from tests.web.staff.urls import get_staff_url

NEW_COURSE = {"title": "Year 9", "start": "blank", "timezone": "Europe/Paris"}


def build_post_data(form):
    """Return the POST data that a browser would send for the unmodified `form`."""
    forms = [form, form.cases.management_form, *form.cases] if hasattr(form, "cases") else [form]
    values = {field.html_name: field.value() for subform in forms for field in subform}
    submitted_values = {
        name: value for name, value in values.items() if value is not None and value is not False
    }
    return {name: str(value).replace("\n", "\r\n") for name, value in submitted_values.items()}


def submit_form(client, form_url, changes):
    return client.post(form_url, build_post_data(client.get(form_url).context["form"]) | changes)


def get_question_summary(slug):
    return get_catalogue(Course.objects.get(slug="python")).questions[slug]


@pytest.fixture
def teacher_client(teacher):
    return create_signed_in_client(teacher)


@pytest.mark.parametrize(("start", "question_count"), [("blank", 0), ("example", 35), ("zip", 2)])
def test_create_course_enrols_teacher_as_manager(teacher_client, start, question_count):
    upload_fields = {"start": start, "archive": build_zip(build_files())}
    assert (
        teacher_client.post("/new-course/", NEW_COURSE | upload_fields, follow=True).status_code
        == 200
    )
    course = Course.objects.get(slug="year-9")
    assert (course.title, course.questions.count()) == ("Year 9", question_count)
    assert course.enrolments.get().manages_course


def test_create_course_rejects_existing_slug(other_course_teacher, question, course):
    response = create_signed_in_client(other_course_teacher).post(
        "/new-course/", NEW_COURSE | {"slug": "Python"}
    )
    assert "already called" in response.text
    assert not course.enrolments.exists()


def test_upload_ignores_slug_in_archive(teacher_client, other_course_teacher, course):
    course_toml = 'slug = "other"\ntitle = "Mine"\ntimezone = "UTC"'
    teacher_client.post(
        get_staff_url("course_folder"),
        {"archive": build_zip(build_files({"course.toml": course_toml}))},
    )
    assert (course.questions.count(), other_course_teacher.course.questions.count()) == (2, 0)


def test_invalid_upload_lists_errors_and_stores_nothing(teacher_client, course):
    invalid_archive = build_zip(build_files({"questions/double/question.md": None}))
    assert (
        "question.md: This file is missing"
        in teacher_client.post(get_staff_url("course_folder"), {"archive": invalid_archive}).text
    )
    assert not course.questions.exists()


def test_upload_replaces_browser_edits_only_with_overwrite(teacher_client, question):
    submit_form(teacher_client, get_staff_url("edit_question", "double"), {"title": "Twice"})
    assert (
        "question double"
        in teacher_client.post(
            get_staff_url("course_folder"), {"archive": build_zip(build_files())}
        ).text
    )
    assert get_question_summary("double").title == "Twice"
    teacher_client.post(
        get_staff_url("course_folder"), {"archive": build_zip(build_files()), "overwrite": "on"}
    )
    assert get_question_summary("double").title == "Double"


def test_download_parses_as_course_archive(teacher_client, question):
    (downloaded_question,) = read_zip(
        io.BytesIO(teacher_client.get(get_staff_url("download_course")).getvalue())
    ).questions
    assert downloaded_question.spec == DOUBLE_SPEC


def test_saving_unmodified_question_changes_nothing(teacher_client, question):
    assert (
        submit_form(teacher_client, get_staff_url("edit_question", "double"), {}).status_code == 302
    )
    stored_question = Question.objects.get()
    assert (stored_question.spec, stored_question.edited_in_browser) == (DOUBLE_SPEC, False)


def test_new_question_is_saved_after_filling_answers(teacher_client, sandbox):
    form_data = {
        "title": "Shout it",
        "solution": "print(input().upper())",
        "topics": "String methods",
    }
    error_response = submit_form(
        teacher_client,
        get_staff_url("new_question"),
        form_data | {"cases-0-given": "a", "cases-2-given": "b"},
    )
    assert "use its answers" in error_response.text
    fill_response = teacher_client.post(
        get_staff_url("new_question"),
        build_post_data(error_response.context["form"]) | {"fill": ""},
    )
    assert not Question.objects.exists()
    teacher_client.post(
        get_staff_url("new_question"), build_post_data(fill_response.context["form"])
    )
    stored_question = Question.objects.get(slug="shout-it")
    assert stored_question.spec.cases == (Case("sample1", "a", "A\n"), Case("01", "b", "B\n"))
    assert stored_question.topics == ["string-methods"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"topics": "inptu"}, "Did you mean &quot;input&quot;"),
        ({"solution": "print("}, "Line 1: This is not valid Python"),
        ({"solution": ""}, "needs a solution"),
        ({"solution": "1 / 0", "fill": ""}, "ZeroDivisionError"),
        ({"forbidden": "int"}, "The solution fails"),
        ({"cases-0-is_call": "on", "cases-0-expected": "eight"}, "Python literal"),
        ({"cases-TOTAL_FORMS": "many"}, "Not saved"),
    ],
)
def test_invalid_question_shows_error_and_is_not_saved(
    teacher_client, question, sandbox, changes, message
):
    assert (
        message
        in submit_form(teacher_client, get_staff_url("edit_question", "double"), changes).text
    )
    assert not Question.objects.get().edited_in_browser


def test_new_question_rejects_existing_slug(teacher_client, question):
    form_data = {"title": "DOUBLE", "cases-0-DELETE": "on"}
    assert "is taken" in submit_form(teacher_client, get_staff_url("new_question"), form_data).text


def test_edit_preserves_case_too_long_for_form(teacher_client, course):
    long_case = Case("long", "1" + " " * 20_000, "2\n")
    create_question(
        course, "double", spec=replace(DOUBLE_SPEC, cases=(*DOUBLE_SPEC.cases, long_case))
    )
    submit_form(
        teacher_client,
        get_staff_url("edit_question", "double"),
        {"cases-1-DELETE": "on", "cases-2-is_sample": "on"},
    )
    assert [case.name for case in Question.objects.get().spec.cases] == [
        "sample",
        "sample1",
        "long",
    ]


def test_stale_form_warns_before_overwriting(teacher_client, question):
    edit_url = get_staff_url("edit_question", "double")
    stale_data = build_post_data(teacher_client.get(edit_url).context["form"])
    submit_form(teacher_client, edit_url, {"title": "Theirs"})
    conflict_response = teacher_client.post(edit_url, stale_data | {"title": "Mine"})
    assert "Someone else changed this" in conflict_response.text
    assert get_question_summary("double").title == "Theirs"
    teacher_client.post(edit_url, build_post_data(conflict_response.context["form"]))
    assert get_question_summary("double").title == "Mine"


def test_rejudge_after_case_change_reports_progress(
    teacher_client, question, student, submit_and_judge
):
    submission = submit_and_judge(student, question, "print(8)")
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    edit_url = get_staff_url("edit_question", "double")
    submit_form(teacher_client, edit_url, {"cases-1-DELETE": "on", "cases-2-DELETE": "on"})
    assert "2 submissions have not been judged" in teacher_client.get(edit_url).text
    response = teacher_client.post(get_staff_url("rejudge", "double"))
    assert "Rejudged 0 of 2" in response.text
    for _ in range(2):
        continue_rejudge(response.context["rejudge"].pk)
    assert "1 changed" in teacher_client.get(get_staff_url("rejudge", "double")).text
    submission.refresh_from_db()
    assert submission.passed


@pytest.mark.parametrize(("action", "exam"), [("retire_question", False), ("open_exam", True)])
def test_retire_and_open_exam_are_reversible(teacher_client, course, action, exam):
    was_released = create_question(course, "q", exam=exam).is_released(timezone.now())
    teacher_client.post(get_staff_url(action, "q"))
    assert get_question_summary("q").is_released(timezone.now()) != was_released
    teacher_client.post(get_staff_url(action, "q"), {"undo": ""})
    assert get_question_summary("q").is_released(timezone.now()) == was_released


def test_topic_cannot_be_deleted_while_notes_use_it(teacher_client, course):
    teacher_client.post(get_staff_url("topics"), {"slug": "Binary search", "area": "algorithms"})
    submit_form(teacher_client, get_staff_url("new_page") + "?topic=binary-search", {})
    course.refresh_from_db()
    assert (
        get_catalogue(course)
        .topics["binary-search"]
        .note.url.endswith("binary-search/#how-it-works")
    )
    assert (
        "still use"
        in teacher_client.post(get_staff_url("delete_topic", "binary-search"), follow=True).text
    )
    teacher_client.post(get_staff_url("delete_page", "binary-search"))
    teacher_client.post(get_staff_url("delete_topic", "binary-search"))
    assert not course.topics.exists()


def test_page_with_unknown_topic_is_rejected_with_line_number(teacher_client):
    response = teacher_client.post(
        get_staff_url("new_page"), {"source": "# Loops\n<!-- topics: rnage -->"}
    )
    assert "Line 2: &quot;rnage&quot; is not a topic" in response.text


def test_preview_escapes_html(teacher_client):
    response = teacher_client.post(get_staff_url("preview_markdown"), {"statement": "**a** <img>"})
    assert response.text == "<p><strong>a</strong> &lt;img&gt;</p>\n"


def test_school_teacher_can_list_but_not_edit_questions(school_teacher, question):
    client = create_signed_in_client(school_teacher)
    assert "/edit/" not in client.get(get_staff_url("questions")).text
    for edit_url in [
        get_staff_url("edit_question", "double"),
        get_staff_url("course_folder"),
        get_staff_url("new_page"),
    ]:
        assert client.post(edit_url).status_code == 403


def test_student_cannot_download_or_create_course(student):
    assert create_signed_in_client(student).get(get_staff_url("download_course")).status_code == 403
    assert create_signed_in_client(student).get("/new-course/").status_code == 403


def test_upload_rejects_unrelated_course(teacher_client, course):
    create_question(course, "mine")
    response = teacher_client.post(
        get_staff_url("course_folder"), {"archive": build_zip(build_files())}
    )
    assert "no question in common" in response.text
    assert not get_question_summary("mine").retired


def test_converting_question_to_exam_recomputes_marks(
    teacher_client, question, student, submit_and_judge
):
    submit_and_judge(student, question, "print(8)")
    assert Progress.objects.get().mark == 0
    submit_form(teacher_client, get_staff_url("edit_question", "double"), {"exam": "on"})
    assert Progress.objects.get().mark == pytest.approx(10 / 3, abs=0.05)
