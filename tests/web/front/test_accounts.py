from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone

from challenge.accounts.models import User
from challenge.accounts.permissions import get_first_account_token
from challenge.courses.actions import ensure_students
from tests.fixtures import PASSWORD, create_signed_in_client

NEW_ACCOUNT_FIELDS = {"name": "New Comer", "username": "NewComer", "password": PASSWORD}


def test_join_normalizes_class_code_and_assigns_school(client, classroom):
    response = client.post(
        "/join/", NEW_ACCOUNT_FIELDS | {"code": f" {classroom.formatted_join_code.lower()} "}
    )
    enrolment = classroom.students.get()
    assert response.url == "/c/python/"
    assert (enrolment.user.username, enrolment.school) == ("newcomer", classroom.school)
    assert not enrolment.is_teacher


def test_expired_session_redirects_to_sign_in(student):
    client = create_signed_in_client(student)
    assert client.get("/c/python/").status_code == 200
    Session.objects.update(expire_date=timezone.now())
    assert client.get("/c/python/").url.startswith(reverse("sign_in"))


def test_join_rejects_closed_class(client, classroom):
    classroom.accepts_joins = False
    classroom.save()
    assert (
        "does not work"
        in client.post("/join/", NEW_ACCOUNT_FIELDS | {"code": classroom.join_code}).text
    )
    assert not User.objects.exists()


def test_join_rejects_duplicate_username_case_insensitively(client, classroom, student):
    response = client.post(
        "/join/", NEW_ACCOUNT_FIELDS | {"code": classroom.join_code, "username": "STUDENT"}
    )
    assert "already has that username" in response.text


def test_join_does_not_reuse_imported_student_with_same_id(client, course, classroom):
    imported_id = ensure_students(course, ["newcomer"])["newcomer"]
    client.post("/join/", NEW_ACCOUNT_FIELDS | {"code": classroom.join_code})
    assert classroom.students.get().pk != imported_id


def test_sign_in_username_is_case_insensitive(client, student):
    assert client.post("/sign-in/", {"username": "Student", "password": PASSWORD}).url == "/"


def test_first_account_url_is_single_use(client, db):
    url = f"/first-account/{get_first_account_token()}/"
    assert client.get("/first-account/guess/").status_code == 404
    client.post(url, NEW_ACCOUNT_FIELDS)
    assert User.objects.get().is_admin
    assert client.get(url).status_code == 404


def test_teach_route_requires_administrator(course, other_course_teacher):
    assert create_signed_in_client(other_course_teacher).post("/teach/python/").status_code == 403
    User.objects.update(is_admin=True)
    create_signed_in_client(other_course_teacher).post("/teach/python/")
    assert course.enrolments.get().manages_course


def test_join_rejects_username_with_space(client, classroom):
    response = client.post(
        "/join/", NEW_ACCOUNT_FIELDS | {"code": classroom.join_code, "username": "a b"}
    )
    assert "has a space" in response.text


def test_join_page_names_signed_in_user(student):
    assert "signed in as <strong>Student" in create_signed_in_client(student).get("/join/").text
