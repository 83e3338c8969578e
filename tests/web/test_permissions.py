"""Requests every route in routes.py as every role."""

import csv
import re

import pytest
from bs4 import BeautifulSoup
from django.core import mail
from django.urls import URLResolver, get_resolver

from challenge.api.urls import v1_patterns
from challenge.gradebook.actions.emails import send_due_emails
from tests.web import course_factory
from tests.web.role_client import RoleClient, reverse_route
from tests.web.routes import (
    ALL_ROLES,
    ENROLLED_ROLES,
    ROLES_BY_SECRET,
    list_api_routes,
    list_page_routes,
)

# Each test covers several roles, because building the course is slow.
ROLE_GROUPS = [
    ("anonymous", "other course", "other token"),
    ("student", "classmate"),
    ("own teacher", "other school"),
    ("manager", "token"),
]


@pytest.fixture
def populated_course(db, submit_and_judge):
    return course_factory.build_populated_course(submit_and_judge)


def test_route_table_lists_every_route(populated_course):
    route_names = {
        route.name
        for route in [*list_page_routes(populated_course), *list_api_routes(populated_course)]
    }
    assert route_names == set(list_route_names(get_resolver()))
    assert {role for roles in ROLE_GROUPS for role in roles} == ALL_ROLES


@pytest.mark.parametrize("roles", ROLE_GROUPS, ids=", ".join)
def test_each_role_reads_and_writes_only_permitted_data(populated_course, roles):
    violations = []
    for client in (RoleClient(populated_course, role) for role in roles):
        for route in list_page_routes(populated_course):
            violations += format_violations(client, route, find_page_violations(client, route))
        for route in list_api_routes(populated_course):
            violations += format_violations(client, route, find_api_violations(client, route))
    assert not violations, "\n".join(violations)


def test_object_ids_are_rejected_in_other_course_urls(populated_course):
    client, violations = RoleClient(populated_course, "other course"), []
    for route in list_page_routes(populated_course):
        if "/c/other/" in reverse_route(route, "other"):
            for result in (client.get(route, "other"), client.post(route, "other")):
                route_violations = list(find_content_violations(client, route, result))
                if route.arguments and result.has_written:
                    route_violations.append("has_written=True, expected False")
                if route.arguments and result.response.status_code == 200:
                    route_violations.append("status_code=200, expected a rejection")
                violations += format_violations(client, route, route_violations)
    assert not violations, "\n".join(violations)


def test_weekly_email_prevents_header_injection(populated_course):
    populated_course.course.title += "\r\nBcc: spy@example.org"
    populated_course.course.save()
    populated_course.course.reports.update(email_due=True)
    send_due_emails()
    (message,) = mail.outbox
    assert message.recipients() == [course_factory.EMAIL]
    assert message.message().get_content_type() == "text/plain"
    assert course_factory.MARKUP in message.subject
    assert course_factory.MARKUP in message.body
    assert course_factory.NAME not in message.body


def list_route_names(resolver, namespace=""):
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            yield from list_route_names(
                pattern, f"{pattern.namespace}:" if pattern.namespace else namespace
            )
        elif pattern in v1_patterns:
            for method in pattern.callback.cls().allowed_methods:
                yield f"{method} {pattern.pattern}"
        elif pattern.name == "not_found":
            yield "GET nowhere"
        else:
            yield f"{namespace}{pattern.name or pattern.pattern}"


def find_page_violations(client, route):
    """Yield the permission violations of `client` on `route`.

    Send both GET and POST, to detect a POST handler that the route table omits.
    """
    get_result = client.get(route)
    version_match = re.search(r'name="version" value="(\w+)"', get_result.text)
    post_result = client.post(route, **{"version": version_match[1]} if version_match else {})
    for method, result in (("GET", get_result), ("POST", post_result)):
        yield from find_content_violations(client, route, result)
        # Some views return 405 before they check permissions, but never for both methods.
        is_rejected = result.is_denied or result.response.status_code == 405
        if client.role not in route.allowed_roles and (result.has_written or not is_rejected):
            yield f"{method} was authorized, with status {result.response.status_code}"
    if client.role not in route.allowed_roles:
        return
    primary_result = post_result if get_result.response.status_code == 405 else get_result
    yield from find_access_violations(client, route, primary_result)
    writer_roles = route.allowed_roles if route.writer_roles is None else route.writer_roles
    can_write = route.payload is not None and client.role in writer_roles
    if post_result.has_written != can_write and (can_write or not get_result.has_written):
        yield f"POST has_written={post_result.has_written}, expected {can_write}"
    if get_result.has_written and route.payload is not None:
        yield "GET has_written=True, expected False"


def find_api_violations(client, route):
    result = client.call_api(route)
    # String ids are scoped to a course, so only integer ids identify this course's objects.
    targets_course = "<int:id>" in route.name or client.role == "token"
    if client.role in route.allowed_roles:
        yield from find_access_violations(client, route, result)
        if result.has_written != (route.payload is not None):
            yield f"has_written={result.has_written} for payload={route.payload!r}"
    elif client.role in (ENROLLED_ROLES | {"anonymous", "other course"}):
        if result.response.status_code != 401 or result.has_written:
            yield f"was authorized without a token, with status {result.response.status_code}"
    elif targets_course and (result.has_written or not result.is_denied):
        yield f"was authorized, with status {result.response.status_code}"
    yield from find_content_violations(client, route, result)


def find_access_violations(client, route, result):
    if result.is_denied or result.response.status_code >= 400:
        yield f"was denied, with status {result.response.status_code}"
    for secret in route.expected_secrets:
        if client.role in ROLES_BY_SECRET[secret] & route.viewer_roles and not re.search(
            secret, result.text
        ):
            yield f"response omits expected secret={secret!r}"


def find_content_violations(client, route, result):
    request_text = f"{route.arguments} {route.query} {route.payload}"
    for secret, viewer_roles in ROLES_BY_SECRET.items():
        is_schema_term = secret == course_factory.ABILITY and route.name == "api:schema"
        is_permitted = (
            client.role in viewer_roles or is_schema_term or re.search(secret, request_text)
        )
        if not is_permitted and re.search(secret, result.text):
            yield f"response contains forbidden secret={secret!r}"
    content_type = result.response.headers.get("Content-Type", "")
    if content_type.startswith("text/html") and has_injected_markup(result.text):
        yield "received unescaped markup"
    if content_type.startswith("text/csv"):
        rows = csv.reader(result.text.removeprefix("\ufeff").splitlines())
        if any(cell.startswith("=") for row in rows for cell in row):
            yield "received an unescaped formula"


def has_injected_markup(html):
    match = re.search("<zz|[\"'] zz=", html)
    return match and BeautifulSoup(html, "html.parser").select_one("zz, [zz]") is not None


def format_violations(client, route, violations):
    return [
        f"{client.role}, {route.name} {route.arguments}: {violation}" for violation in violations
    ]
