"""Sends a request as a role, records whether it wrote to the database, and rolls it back."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from django.core.cache import cache
from django.db import connection, transaction
from django.http.response import HttpResponseBase
from django.test import Client
from django.urls import NoReverseMatch, reverse

from tests.fixtures import create_signed_in_client

WRITE_STATEMENT = re.compile(r"\s*(INSERT|UPDATE|DELETE)\b", re.IGNORECASE)
IGNORED_WRITES = re.compile(
    r'"django_session"|accounts_attemptcounter|"tokens_token" SET "used_on"'
)


@dataclass(frozen=True)
class RequestResult:
    response: HttpResponseBase
    text: str
    has_written: bool

    @property
    def is_denied(self):
        redirect_url = self.response.headers.get("Location", "")
        return self.response.status_code in (401, 403, 404) or "/sign-in/?next=" in redirect_url


class RoleClient:
    def __init__(self, populated_course, role):
        self.role = role
        if role in populated_course.enrolments:
            self.client = create_signed_in_client(populated_course.enrolments[role])
        elif role in populated_course.tokens:
            self.client = Client(
                headers={"Authorization": f"Bearer {populated_course.tokens[role]}"}
            )
        else:
            self.client = Client()

    def get(self, route, course="python"):
        return self._send_and_roll_back(
            route, lambda: self.client.get(reverse_route(route, course), route.query)
        )

    def post(self, route, course="python", **extra_fields):
        fields = route.payload or {}
        form_data = {
            name: value() if callable(value) else value for name, value in fields.items()
        } | extra_fields
        path = f"{reverse_route(route, course)}?{urlencode(route.query)}"
        return self._send_and_roll_back(route, lambda: self.client.post(path, form_data))

    def call_api(self, route):
        method, pattern = route.name.split(" ")
        path = re.sub("<.+>", lambda _: quote(str(route.arguments[0]), safe=""), pattern)
        url = f"/api/v1/{path}?{urlencode(route.query)}"
        body = json.dumps(route.payload) if route.payload else ""
        return self._send_and_roll_back(
            route, lambda: self.client.generic(method, url, body, "application/json")
        )

    def _send_and_roll_back(self, route, send_request):
        write_statements, write_counts_by_savepoint = [], {}

        def record_write(execute, sql, *arguments):
            if WRITE_STATEMENT.match(sql) and not IGNORED_WRITES.search(sql):
                write_statements.append(sql)
            elif sql.startswith("SAVEPOINT"):
                write_counts_by_savepoint[sql] = len(write_statements)
            elif sql.startswith("ROLLBACK TO "):
                del write_statements[write_counts_by_savepoint[sql.removeprefix("ROLLBACK TO ")] :]
            return execute(sql, *arguments)

        cookie_header = self.client.cookies.output(attrs=(), header="", sep=";")
        cache.clear()
        with transaction.atomic():
            route.prepare()
            with connection.execute_wrapper(record_write):
                response = send_request()
                body = response.getvalue()
            transaction.set_rollback(True)
        self.client.cookies.clear()
        self.client.cookies.load(cookie_header)
        return RequestResult(response, body.decode(errors="replace"), bool(write_statements))


def reverse_route(route, course_slug):
    try:
        return reverse(route.name, args=[course_slug, *route.arguments])
    except NoReverseMatch:
        return reverse(route.name, args=route.arguments)
