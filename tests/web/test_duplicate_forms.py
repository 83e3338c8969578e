"""A form that is sent twice takes effect once, and both requests get the same response."""

import re
import zipfile
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from challenge.accounts.models import User
from challenge.idempotency import actions
from challenge.idempotency.models import FormRequest
from challenge.operations.backups import create_backup
from tests.fixtures import PASSWORD
from tests.web import course_factory
from tests.web.role_client import reverse_route
from tests.web.routes import list_page_routes


def create_client(enrolment=None):
    client = Client(enforce_csrf_checks=True)
    if enrolment:
        client.force_login(enrolment.user)
    return client


def get_csrf_field(client):
    document = BeautifulSoup(client.get("/sign-in/").text, "html.parser")
    return {"csrfmiddlewaretoken": document.select_one("[name=csrfmiddlewaretoken]")["value"]}


def dump_tables():
    models = [model for model in apps.get_models() if model not in (FormRequest, Session)]
    return {model: list(model.objects.order_by("pk").values_list()) for model in models}


def get_response_summary(response):
    return response.status_code, response.headers.get("Location"), response.getvalue()


@pytest.fixture
def token_form(teacher):
    """Return a client, and a function that sends the same new-token form each time."""
    client = create_client(teacher)
    fields = get_csrf_field(client) | {"name": "Moodle"}
    url = reverse("staff:api_tokens", args=["python"])
    return client, lambda **changes: client.post(url, fields | changes)


@pytest.mark.slow
def test_every_form_is_idempotent(db, submit_and_judge):
    populated_course = course_factory.build_populated_course(submit_and_judge)
    errors, checked_route_names = [], set()
    for route in list_page_routes(populated_course):
        writer_roles = route.allowed_roles if route.writer_roles is None else route.writer_roles
        writer_role = next((role for role in ("manager", "student") if role in writer_roles), None)
        if route.payload is None or writer_role is None:
            continue
        url = f"{reverse_route(route, 'python')}?{urlencode(route.query)}"
        with transaction.atomic():
            route.prepare()
            client = create_client(populated_course.enrolments[writer_role])
            hidden_fields = get_csrf_field(client) | {"seen": 0}
            if version_match := re.search(r'name="version" value="(\w+)"', client.get(url).text):
                hidden_fields["version"] = version_match[1]
            responses, database_states = [], [dump_tables()]
            for _ in range(2):
                payload_items = route.payload.items()
                fields = {
                    name: value() if callable(value) else value for name, value in payload_items
                }
                responses.append(get_response_summary(client.post(url, fields | hidden_fields)))
                database_states.append(dump_tables())
            transaction.set_rollback(True)
        checked_route_names.add(route.name)
        if database_states[0] == database_states[1]:
            errors.append(f"{route.name}: the first POST did not modify the database")
        if database_states[1] != database_states[2]:
            errors.append(f"{route.name}: the duplicate POST modified the database")
        if responses[0] != responses[1]:
            errors.append(f"{route.name}: duplicate status {responses[1][0]}, response differs")
    assert not errors, "\n".join(errors)
    assert {
        "staff:slips",
        "staff:edit_question",
        "staff:api_tokens",
        "student:submit",
    } <= checked_route_names


@pytest.mark.parametrize("has_new_cookies", [False, True])
def test_duplicate_join_creates_one_account_and_signs_in(classroom, has_new_cookies):
    client = create_client()
    account = {"name": "Ada", "username": "ada", "password": PASSWORD}
    fields = get_csrf_field(client) | account | {"code": classroom.formatted_join_code}
    old_cookies = client.cookies.output(attrs=(), header="", sep=";")
    client.post("/join/", fields)
    if not has_new_cookies:
        client.cookies.clear()
        client.cookies.load(old_cookies)
    assert "Hello, Ada" in client.get(client.post("/join/", fields)["Location"]).text
    assert User.objects.count() == 1


def test_sign_in_is_not_replayed_after_sign_out_or_in_other_browser(student):
    client, other_client = create_client(), create_client()
    fields = get_csrf_field(client) | {"username": "student", "password": PASSWORD}
    client.post("/sign-in/", fields)
    get_csrf_field(other_client)
    assert other_client.post("/sign-in/", fields).status_code == 409
    client.post("/sign-out/", get_csrf_field(client))
    assert client.post("/sign-in/", fields).status_code == 409
    assert not Session.objects.exists()


def test_failed_sign_in_is_executed_again(student):
    client = create_client()
    fields = get_csrf_field(client) | {"username": "student", "password": "the new password"}
    assert client.post("/sign-in/", fields).status_code == 200
    student.user.set_password("the new password")
    student.user.save()
    assert client.post("/sign-in/", fields).status_code == 302


def test_secret_is_not_replayed_after_session_ends(token_form):
    _, send_form = token_form
    secret = send_form().context["secret"]
    Session.objects.all().delete()
    response = send_form()
    assert response.status_code == 409
    assert secret not in response.text


def test_stored_secret_is_encrypted_in_backup(transactional_db, token_form, tmp_path):
    _, send_form = token_form
    secret = send_form().context["secret"]
    assert secret in send_form().text
    assert secret.encode() not in bytes(FormRequest.objects.get().encrypted_response)
    create_backup(tmp_path / "backup.zip", lambda completed_count, total_count: None)
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert not any(secret.encode() in archive.read(name) for name in archive.namelist())


def test_new_csrf_token_or_field_value_is_not_duplicate(course, token_form):
    client, send_form = token_form
    send_form()
    send_form(name="Canvas")
    send_form(**get_csrf_field(client))
    assert course.tokens.count() == 3


def test_upload_with_same_name_and_different_content_is_not_duplicate(course, teacher):
    client = create_client(teacher)
    fields = get_csrf_field(client) | {"confirm": ""}
    for name in b"Ada", b"Bob":
        upload = SimpleUploadedFile("roster.csv", b"name\n" + name)
        client.post(reverse("staff:roster", args=["python"]), fields | {"file": upload})
    assert set(course.enrolments.values_list("name", flat=True)) >= {"Ada", "Bob"}


def test_htmx_request_is_identified_by_idempotency_key(course, teacher):
    client = create_client(teacher)
    fields = get_csrf_field(client) | {"name": "Moodle"}
    for key in "first", "first", "second":
        headers = {"HX-Request": "true", "Idempotency-Key": key}
        client.post(reverse("staff:api_tokens", args=["python"]), fields, headers=headers)
    assert course.tokens.count() == 2


def test_rejected_form_is_not_stored(token_form):
    _, send_form = token_form
    assert "required" in send_form(name="").text
    assert not FormRequest.objects.exists()


@pytest.mark.parametrize("clock_offset", [actions.RESPONSE_LIFETIME, timedelta(days=-1)])
def test_duplicate_is_rejected_after_response_expires(course, token_form, clock_offset):
    _, send_form = token_form
    send_form()
    actions.delete_expired_requests(timezone.now() + clock_offset)
    assert "Nothing was changed this time" in send_form().text
    assert course.tokens.count() == 1
    actions.delete_expired_requests(timezone.now() + timedelta(days=15))
    assert not FormRequest.objects.exists()


def test_unfinished_request_is_not_executed_again(course, token_form, monkeypatch):
    _, send_form = token_form
    send_form()
    FormRequest.objects.update(is_finished=False, encrypted_response=None)
    monkeypatch.setattr(actions, "WAIT_TIMEOUT_SECONDS", 0)
    assert "has not finished" in send_form().text
    assert course.tokens.count() == 1
