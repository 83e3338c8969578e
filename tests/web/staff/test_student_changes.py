import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from django.urls import reverse

from challenge.accounts.models import School
from challenge.courses.actions.roster import import_roster
from challenge.courses.roster.parsing import RosterEntry
from challenge.submissions.actions.deadlines import grant_extension, set_week_dates
from challenge.submissions.actions.marks import override_mark
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from tests.fixtures import create_signed_in_client
from tests.web.staff.urls import get_staff_url

DEADLINE = datetime(2030, 3, 1, 17, tzinfo=UTC)
DAY = timedelta(days=1)


def export_mark(teacher):
    content = (
        create_signed_in_client(teacher).get(get_staff_url("marks")).getvalue().decode("utf-8-sig")
    )
    (row,) = csv.DictReader(io.StringIO(content))
    return row["double"]


def test_cleared_override_exports_unattempted_question_as_blank(teacher, student, question):
    override_mark(teacher, student, question.id, 0, "Copied")
    assert float(export_mark(teacher)) == 0
    override_mark(teacher, student, question.id, None, "Wrong student")
    assert export_mark(teacher) == ""


def test_renaming_student_preserves_classroom_without_school(course, school_teacher, student):
    student.classroom = club_classroom = course.classrooms.create(name="Club")
    student.save()
    other_classroom = course.classrooms.create(name="Other club")
    client, url = (
        create_signed_in_client(school_teacher),
        get_staff_url("student_details", student.pk),
    )
    assert f'<option value="{club_classroom.pk}" selected>Club' in client.get(url).text

    client.post(url, {"name": "Renamed", "classroom": club_classroom.pk})
    student.refresh_from_db()
    assert (student.name, student.classroom) == ("Renamed", club_classroom)
    assert student.school == school_teacher.school

    import_roster(school_teacher, [RosterEntry("Renamed again", student.external_id)])
    response = client.post(url, {"name": "Moved", "classroom": other_classroom.pk})
    assert "classroom" in response.context["form"].errors
    student.refresh_from_db()
    assert (student.name, student.classroom) == ("Renamed again", club_classroom)


@pytest.mark.parametrize("school_name", [None, "East School"])
def test_joining_other_classroom_moves_student(course, student, question, school_name):
    record_marked_submissions(course, [MarkedSubmission(student.pk, question.id, True, DEADLINE)])
    school = School.objects.create(name=school_name) if school_name else None
    classroom = course.classrooms.create(name="9B", school=school)
    response = create_signed_in_client(student).post(
        reverse("join"), {"code": classroom.join_code}, follow=True
    )
    assert "Your class in Python is now 9B." in response.text
    student.refresh_from_db()
    assert (student.classroom, student.school.name) == (classroom, school_name or "North School")
    assert student.progress.get().mark == 10


def test_teacher_cannot_join_classroom_of_own_course(teacher, classroom):
    response = create_signed_in_client(teacher).post(reverse("join"), {"code": classroom.join_code})
    assert "You teach Python." in response.text
    teacher.refresh_from_db()
    assert (teacher.classroom, teacher.school) == (None, None)


@pytest.mark.parametrize("new_deadline", [DEADLINE + 9 * DAY, None])
def test_superseded_extension_is_not_shown_as_deadline(
    course, teacher, student, question, new_deadline
):
    set_week_dates(course, {1: {"closes": DEADLINE, "exam_closes": DEADLINE}})
    grant_extension(student, 1, DEADLINE + DAY, DEADLINE + 20 * DAY)
    client = create_signed_in_client(teacher)
    urls = [get_staff_url("student", student.pk), get_staff_url("extension", student.pk)]
    assert all(" 2 Mar" in client.get(url).text for url in urls)

    set_week_dates(course, {1: {"closes": new_deadline}})
    html_pages = [client.get(url).text for url in urls]
    assert not any(" 2 Mar" in html for html in html_pages)
    assert all(" 21 Mar" in html for html in html_pages)
    assert (" 10 Mar" in html_pages[1]) == bool(new_deadline)
    form = client.get(urls[1], {"week": 1}).context["form"]
    assert (form.initial["closes"], form.initial["exam_closes"]) == (None, DEADLINE + 20 * DAY)
