import csv
import io
from datetime import timedelta

import msgspec
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.text import slugify

from challenge.accounts.models import School
from challenge.courses.actions.teachers import create_invitation
from challenge.courses.models import Classroom, Enrolment, Role, Week
from challenge.submissions.actions.marks import override_mark
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Diagnosis, HintDecision, Submission
from hints.hint import Hint
from tests.fixtures import (
    DOUBLE_WRONG_PROGRAM,
    create_enrolment,
    create_question,
    create_signed_in_client,
)
from tests.web.staff.urls import get_staff_url


def record_attempts(student, question, result_codes, days_ago=0, mistake="Text used as a number"):
    """Record one submission per letter of `result_codes`: P passes, F fails and gets a hint."""
    submitted_at = timezone.now() - timedelta(days_ago)
    submissions = [
        MarkedSubmission(student.pk, question.id, result_code == "P", submitted_at, code="<b>x")
        for result_code in result_codes
    ]
    record_marked_submissions(student.course, submissions)
    for failed_submission in Submission.objects.filter(passed=False, diagnosis=None):
        Diagnosis.objects.create(
            submission=failed_submission, topic="types", mistake=slugify(mistake), title=mistake
        )
        HintDecision.objects.create(
            enrolment=student,
            question_id=question.id,
            submission=failed_submission,
            key=failed_submission.pk,
            kind="post-failure",
            policy="adaptive",
            status="shown",
            rung=1,
            helpful=True,
            created_at=submitted_at,
            content=msgspec.to_builtins(Hint("post-failure", authors_hint="Try int()")),
        )


def test_empty_course_shows_getting_started_page(teacher):
    assert (
        "Get your class started"
        in create_signed_in_client(teacher).get(get_staff_url("class")).text
    )


def test_struggling_list_requires_recent_failures_and_no_pass(teacher, course, question, student):
    record_attempts(student, question, "FF", mistake="An earlier mistake")
    record_attempts(student, question, "F")
    record_attempts(create_enrolment(course, "recovered"), question, "FFFP")
    record_attempts(create_enrolment(course, "starting"), question, "FF")
    record_attempts(create_enrolment(course, "gone"), question, "FFF", days_ago=3)
    record_attempts(teacher, question, "FFF")
    for name in "class", "stuck":
        (struggling_row,) = (
            create_signed_in_client(teacher).get(get_staff_url(name)).context["stuck_rows"]
        )
        assert struggling_row.progress.enrolment == student
        assert struggling_row.diagnosis.title == "Text used as a number"


def test_heat_map_and_pass_rates_reflect_student_results(teacher, question, student, classmate):
    record_attempts(student, question, "FF")
    record_attempts(classmate, question, "P")
    record_attempts(teacher, question, "P")
    context = create_signed_in_client(teacher).get(get_staff_url("class")).context
    bands = {
        enrolment: {cell.band for cell in cells} for enrolment, cells in context["heat_map"].rows
    }
    assert bands == {student: {"weak"}, classmate: {"solid"}}
    assert [(rate.attempted_count, rate.passed_count) for rate in context["pass_rates"]] == [(2, 1)]


def test_class_page_filters_by_classroom_school_and_search(
    teacher, course, question, student, classmate, classroom
):
    create_enrolment(course, "unplaced")
    client = create_signed_in_client(teacher)

    def get_listed_students(**filters):
        return set(client.get(get_staff_url("class"), filters).context["page"])

    assert (
        get_listed_students(classroom=classroom.pk)
        == get_listed_students(school=classroom.school_id)
        == {student, classmate}
    )
    assert get_listed_students(q="MATE") == {classmate}
    assert client.get(get_staff_url("class"), {"school": "x"}).status_code == 404


def test_school_teacher_pages_exclude_other_schools(other_school_teacher, question, classmate):
    visible_student = create_enrolment(
        classmate.course, "southerner", school=other_school_teacher.school
    )
    record_attempts(classmate, question, "FFF", mistake="A northern mistake")
    record_attempts(visible_student, question, "FFF")
    client = create_signed_in_client(other_school_teacher)
    urls = [get_staff_url(name) for name in ("class", "stuck", "marks", "students")]
    for page_url in [
        *urls,
        get_staff_url("question_results", question.id),
        get_staff_url("people"),
        get_staff_url("slips"),
    ]:
        for filters in {}, {"school": classmate.school_id}, {"classroom": classmate.classroom_id}:
            text = client.get(page_url, filters).getvalue().decode().lower()
            assert not any(fragment in text for fragment in ("classmate", "north", "year 9")), (
                page_url
            )
    assert all(b"Southerner" in client.get(page_url).getvalue() for page_url in urls)
    assert (
        client.get(get_staff_url("question_results", question.id))
        .context["results"]
        .attempted_count
        == 1
    )


def test_school_teacher_gets_404_for_other_school_resources(
    other_school_teacher, question, student, classroom
):
    client = create_signed_in_client(other_school_teacher)
    student_routes = ["student", "student_details", "reset_password", "extension", "export_student"]
    urls = [
        *(get_staff_url(name, student.pk) for name in [*student_routes, "erase_student"]),
        get_staff_url("override_mark", student.pk, question.id),
        *(
            get_staff_url(name, classroom.pk)
            for name in ["classroom", "joining", "delete_classroom"]
        ),
    ]
    assert {client.post(page_url).status_code for page_url in urls} == {404}


def test_marks_csv_has_expected_values_and_escapes_formulas(
    teacher, course, question, student, classmate
):
    exam = create_question(course, "final", exam=True)
    record_attempts(student, question, "FFFFFP")
    override_mark(teacher, student, exam.id, 6.5, "Sat it on paper")
    Enrolment.objects.filter(pk=student.pk).update(name="=1+1")
    text = (
        create_signed_in_client(teacher).get(get_staff_url("marks")).getvalue().decode("utf-8-sig")
    )
    rows = {row.pop("student"): list(row.values()) for row in csv.DictReader(io.StringIO(text))}
    assert rows == {
        "student": ["'=1+1", "North School", "Year 9", "9.0", "6.5", "9.0", "6.5"],
        "classmate": ["Classmate", "North School", "Year 9", "0.0", "0.0", "", ""],
    }


def test_question_page_counts_outcomes_mistakes_and_hints(teacher, course, question):
    record_attempts(create_enrolment(course, "a"), question, "P")
    record_attempts(create_enrolment(course, "b"), question, "FP", mistake="Rare")
    record_attempts(create_enrolment(course, "c"), question, "FF")
    record_attempts(create_enrolment(course, "d"), question, "FFF", days_ago=5)
    context = (
        create_signed_in_client(teacher).get(get_staff_url("question_results", question.id)).context
    )
    results = context["results"]
    assert (results.pass_rate, results.first_attempt_pass_rate, results.mean_give_up_attempts) == (
        0.5,
        0.25,
        3,
    )
    outcome_counts = [(row.passed, row.in_progress, row.gave_up) for row in results.attempt_buckets]
    assert outcome_counts == [(1, 0, 0), (1, 1, 0), (0, 0, 1)]
    assert [(row.students, row.submissions) for row in context["mistakes"]] == [(2, 5), (1, 1)]
    assert [
        (row.opened_count, row.clicked_count, row.helpful_count) for row in context["hints"]
    ] == [(3, 0, 3)]


def test_student_history_shows_code_verdicts_and_hints(
    teacher, question, student, submit_and_judge
):
    record_attempts(student, question, "F")
    submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM)
    text = (
        create_signed_in_client(teacher)
        .get(get_staff_url("student", student.pk), {"question": question.id})
        .text
    )
    for expected in "Text used as a number", "Try int()", "<code>7142</code>", "student=student":
        assert expected in text
    assert ">Failed<" in text
    assert "<b>" not in text


def test_mark_override_requires_reason_and_is_logged(school_teacher, question, student):
    client, page_url = (
        create_signed_in_client(school_teacher),
        get_staff_url("override_mark", student.pk, question.id),
    )
    assert client.post(page_url, {"mark": 8}).context["form"].errors.keys() == {"reason"}
    text = client.post(page_url, {"mark": 8, "reason": "Power cut"}, follow=True).text
    assert "Northteacher set Double to 8: <q>Power cut" in text
    assert student.progress.get().mark == 8


def test_extension_is_parsed_in_course_timezone(school_teacher, course, student):
    Week.objects.create(course=course, number=1, closes="2026-06-01T00:00Z")
    form_data = {"closes": "2026-06-08T17:00"}
    create_signed_in_client(school_teacher).post(
        f"{get_staff_url('extension', student.pk)}?week=1", form_data
    )
    assert student.extensions.get().closes.isoformat() == "2026-06-08T16:00:00+00:00"


def test_extension_form_is_prefilled_from_existing_extension(teacher, course, student):
    deadline = "2026-06-01T00:00Z"
    Week.objects.create(course=course, number=1, closes=deadline, exam_closes=deadline)
    student.extensions.create(week=1, exam_closes="2026-06-08T16:00Z")
    client, page_url = create_signed_in_client(teacher), get_staff_url("extension", student.pk)
    assert "Save the extension" not in client.get(page_url).text
    assert 'value="2026-06-08T17:00"' in client.get(page_url, {"week": 1}).text


def test_student_page_shows_code_line_numbers(teacher, question, student, submit_and_judge):
    submit_and_judge(student, question, "n = input()\n\nprint(n + 1)\n")
    html = create_signed_in_client(teacher).get(get_staff_url("student", student.pk)).text
    assert ">1\n2\n3</span>" in html
    assert ">Runtime error<" in html


def test_student_can_be_moved_only_to_visible_classroom(teacher, school_teacher, course, student):
    other_school = School.objects.create(name="South")
    other_classroom = Classroom.objects.create(course=course, name="9S", school=other_school)
    request_arguments = (
        get_staff_url("student_details", student.pk),
        {"name": "Student", "classroom": other_classroom.pk},
    )
    assert (
        "classroom"
        in create_signed_in_client(school_teacher).post(*request_arguments).context["form"].errors
    )
    create_signed_in_client(teacher).post(*request_arguments)
    student.refresh_from_db()
    assert (student.classroom, student.school) == (other_classroom, other_school)


def test_erase_requires_matching_student_id(school_teacher, student):
    client, page_url = (
        create_signed_in_client(school_teacher),
        get_staff_url("erase_student", student.pk),
    )
    assert client.get(get_staff_url("export_student", student.pk)).json()["student"] == "student"
    assert "not their id" in client.post(page_url, {"student": "someone"}).text
    client.post(page_url, {"student": "student"})
    assert client.get(page_url).status_code == 404


@pytest.mark.parametrize(
    ("name", "max_query_count"),
    [
        *[("class", 14), ("stuck", 10), ("marks", 5), ("student", 14), ("question_results", 9)],
        *[("people", 7), ("students", 10), ("schools", 7), ("teachers", 7), ("slips", 5)],
        ("weeks", 4),
    ],
)
def test_page_query_count_is_independent_of_row_count(
    teacher, question, student, name, max_query_count
):
    course, client = teacher.course, create_signed_in_client(teacher)
    page_url = get_staff_url(
        name, *{"student": [student.pk], "question_results": [question.id]}.get(name, [])
    )

    def add_rows_and_count_queries(indexes):
        for index in indexes:
            school = School.objects.create(name=f"School {index}")
            classroom = Classroom.objects.create(
                course=course, name=f"Class {index}", school=school
            )
            new_question = create_question(course, f"q{index}", week=index + 1)
            record_attempts(
                create_enrolment(course, f"s{index}", classroom=classroom), question, "FFF"
            )
            record_attempts(student, new_question, "FFF")
            override_mark(teacher, student, new_question.id, 1, "Effort")
            create_enrolment(course, f"t{index}", Role.TEACHER, school=school)
            create_invitation(teacher, f"Guest {index}", school.name)
        client.get(page_url).getvalue()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(page_url).getvalue()
        return len(queries)

    assert (
        add_rows_and_count_queries([0]) == add_rows_and_count_queries([1, 2, 3]) <= max_query_count
    )
