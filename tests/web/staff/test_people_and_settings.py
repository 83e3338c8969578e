import re
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.models import Invitation, Role, Week
from challenge.courses.queries import get_students
from challenge.courses.queries.enrolments import get_classroom_by_join_code
from challenge.experiments.models import Experiment
from tests.fixtures import PASSWORD, create_enrolment, create_question, create_signed_in_client
from tests.web.staff.urls import get_staff_url

NEW_ACCOUNT = {"name": "Grace", "username": "grace", "password": PASSWORD}


def create_invitation_url(teacher, **fields):
    response = create_signed_in_client(teacher).post(
        get_staff_url("teachers"), {"name": "Grace", **fields}
    )
    return urlsplit(response.context["invitation_url"]).path


def test_school_teacher_creates_classroom_at_own_school(school_teacher, course):
    client, post_data = (
        create_signed_in_client(school_teacher),
        {"name": "9B", "school": "Elsewhere"},
    )
    response = client.post(get_staff_url("people"), post_data, follow=True)
    classroom = course.classrooms.get(name="9B")
    assert classroom.school == school_teacher.school
    assert f"/join/?code={classroom.formatted_join_code}" in response.text
    assert "already a class" in client.post(get_staff_url("people"), post_data).text


def test_changing_classroom_school_updates_students(teacher, classroom, student):
    create_signed_in_client(teacher).post(
        get_staff_url("classroom", classroom.pk), {"name": "Year 9", "school": "East"}
    )
    student.refresh_from_db()
    assert student.school.name == "East"


@pytest.mark.parametrize("action", ["renew", "close"])
def test_renewing_or_closing_invalidates_join_code(school_teacher, classroom, action):
    create_signed_in_client(school_teacher).post(
        get_staff_url("joining", classroom.pk), {"action": action}
    )
    with pytest.raises(UserError):
        get_classroom_by_join_code(classroom.join_code)


def test_deleting_classroom_preserves_students(school_teacher, classroom, student):
    create_signed_in_client(school_teacher).post(get_staff_url("delete_classroom", classroom.pk))
    student.refresh_from_db()
    assert (student.classroom, student.school) == (None, school_teacher.school)


def test_add_student_issues_credentials_and_rejects_existing_student(teacher, student):
    client = create_signed_in_client(teacher)
    (credentials,) = client.post(get_staff_url("new_student"), {"name": "Ada Lovelace"}).context[
        "issued_credentials"
    ]
    assert User.objects.get(username="adal").check_password(credentials.password)
    duplicate_response = client.post(
        get_staff_url("new_student"), {"name": "Someone", "username": "student"}
    )
    assert "already in the course" in duplicate_response.text
    student.refresh_from_db()
    assert student.name == "Student"


def test_roster_is_imported_only_after_confirmation(teacher, course):
    client = create_signed_in_client(teacher)

    def post_roster(content, headers=None, **fields):
        file = SimpleUploadedFile("roster.csv", content)
        return client.post(
            get_staff_url("roster"), {"file": file, **fields}, headers=headers, follow=True
        ).text

    assert "has no column" in post_roster(b"colour\nred\n", {"HX-Request": "true"})
    assert "1 new" in post_roster(b"name\nAda\n", {"HX-Request": "true"})
    assert not get_students(course).exists()
    assert "1 student has no password yet" in post_roster(b"name\nAda\n", confirm="")


def test_invitation_creates_one_teacher_at_its_school(teacher, course):
    invitation_url = create_invitation_url(teacher, school="East")
    assert invitation_url.split("/")[-2] not in repr(Invitation.objects.values().get())
    assert Client().post(invitation_url, NEW_ACCOUNT).url == get_staff_url("class")
    enrolment = course.enrolments.get(user__username="grace")
    assert (enrolment.role, enrolment.school.name) == (Role.TEACHER, "East")
    assert Client().post(invitation_url, NEW_ACCOUNT | {"username": "again"}).status_code == 404


def test_existing_user_accepts_invitation_only_by_post(teacher, course, other_course_teacher):
    invitation_url, client = (
        create_invitation_url(teacher),
        create_signed_in_client(other_course_teacher),
    )
    client.get(invitation_url)
    assert client.get(get_staff_url("class")).status_code == 404
    client.post(invitation_url)
    assert client.get(get_staff_url("settings")).status_code == 200


def test_failed_acceptance_does_not_consume_invitation(teacher, student):
    invitation_url = create_invitation_url(teacher)
    assert "already a student" in create_signed_in_client(student).post(invitation_url).text
    assert (
        "already has that"
        in Client().post(invitation_url, NEW_ACCOUNT | {"username": "student"}).text
    )
    assert Client().get(invitation_url).status_code == 200


@pytest.mark.parametrize("cause", ["revoked", "expired", "inviter removed"])
def test_invalidated_invitation_returns_404(teacher, course, cause):
    inviter = create_enrolment(course, "inviter", Role.TEACHER)
    invitation_url = create_invitation_url(inviter)
    if cause == "revoked":
        create_signed_in_client(teacher).post(
            get_staff_url("revoke_invitation", Invitation.objects.get().pk)
        )
    elif cause == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    else:
        create_signed_in_client(teacher).post(get_staff_url("remove_teacher", inviter.pk))
    assert Client().get(invitation_url).status_code == 404


def test_last_course_manager_cannot_be_removed(teacher, school_teacher):
    response = create_signed_in_client(teacher).post(
        get_staff_url("remove_teacher", teacher.pk), follow=True
    )
    assert "needs at least one teacher" in response.text


def test_school_teacher_gets_403_on_course_settings(school_teacher, teacher):
    client = create_signed_in_client(school_teacher)
    urls = [
        *map(get_staff_url, ["teachers", "settings", "weeks"]),
        get_staff_url("remove_teacher", teacher.pk),
    ]
    assert {client.post(page_url).status_code for page_url in urls} == {403}


@pytest.mark.parametrize(("stage", "policy"), [("finished", "none"), ("running", "adaptive")])
def test_policy_is_locked_while_experiment_is_running(teacher, course, stage, policy):
    times = dict.fromkeys(["starts_at", "planned_end", "ends_at"], timezone.now())
    Experiment.objects.create(course=course, arms=[], stage=stage, run_in_days=0, **times)
    post_data = {"title": "Year 9 Python", "timezone": "Australia/Sydney", "policy": "none"}
    create_signed_in_client(teacher).post(get_staff_url("settings"), post_data)
    course.refresh_from_db()
    assert (course.title, course.timezone) == ("Year 9 Python", "Australia/Sydney")
    assert course.policy == policy
    assert course.edited_in_browser


def extract_week_fields(response):
    return dict(re.findall(r'name="([\w-]*week[\w-]+)"(?: value="([^"]*)")?', response.text))


def test_stale_week_form_preserves_later_changes(teacher, course, question):
    week = Week.objects.create(course=course, number=1, opens="2026-06-01T09:00Z")
    client = create_signed_in_client(teacher)
    stale_data = extract_week_fields(client.get(get_staff_url("weeks")))
    client.post(get_staff_url("weeks"), stale_data | {"week1-closes": "2026-07-05T17:00"})
    client.post(get_staff_url("weeks"), stale_data | {"week1-opens": ""})
    week.refresh_from_db()
    assert (week.opens, week.closes) == (None, datetime(2026, 7, 5, 16, tzinfo=UTC))


def test_week_dates_use_course_timezone(teacher, course, question):
    closes_at = datetime(2026, 7, 5, 22, 59, 59, tzinfo=UTC)
    Week.objects.create(course=course, number=1, closes=closes_at)
    client = create_signed_in_client(teacher)
    assert 'value="2026-07-05T23:59"' in client.get(get_staff_url("weeks")).text
    initial_data = extract_week_fields(client.get(get_staff_url("weeks")))
    client.post(get_staff_url("weeks"), initial_data)
    assert not course.weeks.get().edited_in_browser
    client.post(get_staff_url("weeks"), initial_data | {"week1-opens": "2026-07-01T09:00"})
    week = course.weeks.get()
    assert (week.opens, week.closes) == (datetime(2026, 7, 1, 8, tzinfo=UTC), closes_at)
    assert week.edited_in_browser


@pytest.mark.parametrize(
    ("closes", "message"),
    [
        ("2026-02-01T09:00", "must be after its opening"),
        ("2026-03-29T01:30", "may not exist"),
        ("0026-04-01T09:00", "Check the year"),
    ],
)
def test_invalid_week_dates_are_rejected(teacher, course, question, closes, message):
    post_data = {"week1-opens": "2026-03-01T09:00", "week1-closes": closes}
    assert message in create_signed_in_client(teacher).post(get_staff_url("weeks"), post_data).text
    assert not course.weeks.exists()


def test_repeat_fills_weekly_dates_across_dst_change(teacher, course, question):
    create_question(course, "later", week=3)
    post_data = {"week1-opens": "2026-03-23T09:00", "week3-opens": "", "repeat": ""}
    assert (
        'value="2026-04-06T09:00"'
        in create_signed_in_client(teacher).post(get_staff_url("weeks"), post_data).text
    )
    assert not course.weeks.exists()


def test_rename_school_rejects_school_shared_with_other_course(
    teacher, classroom, other_course_teacher
):
    client, school = create_signed_in_client(teacher), classroom.school
    school_url = f"/c/python/staff/people/schools/{school.pk}/"
    client.post(school_url, {"name": " Northern  Academy"})
    other_course_teacher.course.classrooms.create(name="Theirs", school=school)
    assert "has this school too" in client.post(school_url, {"name": "Mine"}).text
    school.refresh_from_db()
    assert school.name == "Northern Academy"


def test_classroom_page_warns_about_loopback_site_url(teacher, classroom, settings):
    def has_warning(site_url):
        settings.SITE_URL = site_url
        return (
            "works only on"
            in create_signed_in_client(teacher).get(get_staff_url("classroom", classroom.pk)).text
        )

    assert has_warning("http://127.0.0.1:8000")
    assert not has_warning("http://10.0.0.5:8000")
