"""Authentication, rate limits and the error format."""

import re

import pytest
from django.core.cache import cache
from django.test import Client

from challenge.api import throttling
from challenge.api.urls import v1_patterns
from challenge.courses.models import Course
from challenge.tokens.actions import revoke_token
from tests.api.client import TokenClient, build_submission
from tests.fixtures import create_signed_in_client

ALL_PATHS = [re.sub("<.*>", "1", str(pattern.pattern)) for pattern in v1_patterns]


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "DELETE", "OPTIONS"])
def test_every_route_requires_token_even_with_session(teacher, method):
    client = create_signed_in_client(teacher)
    for path in [*ALL_PATHS, "no/such/thing"]:
        response = client.generic(method, f"/api/v1/{path}")
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer"), path
        assert response.json()["error"]["code"] == "unauthenticated"


@pytest.mark.parametrize("header", ["Bearer", "Bearer hw_0", "Basic YTpi", "Bearer \xe9\xff"])
def test_invalid_token_is_rejected(api, header):
    assert Client().get("/api/v1/", HTTP_AUTHORIZATION=header).status_code == 401


def test_revoked_token_is_rejected_immediately(api, course):
    assert api("GET", "")["id"] == "python"
    revoke_token(course.tokens.get())
    assert api.get_error("GET", "") == (401, None, None)


def test_token_cannot_access_other_course(api, question):
    receipt = api("POST", "submissions", build_submission())
    hint = api("POST", "hints", {"student": "ann", "question": "double", "rung": 1})["hint"]
    run, report = api("POST", "mining/runs"), api("POST", "reports")
    other_client = TokenClient(Course.objects.create(slug="other", title="Other"))

    for path in (
        *("questions/double", "students/ann", f"submissions/{receipt['id']}"),
        *(f"mining/runs/{run['id']}", f"reports/{report['id']}"),
    ):
        assert api.send_request("GET", path).status_code == 200
        assert other_client.get_error("GET", path)[0] == 404
    assert other_client.get_error("PUT", f"hints/{hint['id']}/rating", {"helpful": True})[0] == 404
    assert other_client.get_error("DELETE", "students/ann")[0] == 404
    for path in "questions", "students", "submissions", "mining/runs":
        assert other_client("GET", path)["results"] == []


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (None, None),
        (b"{", None),
        (b"\xff\xfe{}", None),
        (b'{"key": "\xff"}', None),
        (b"[" * 100_000, None),
        (b'{"code": ' + b"[" * 100_000, None),
        (b'{"code": [[[]]]}', "code"),
        (b'{"score": 1e999}', "score"),
        (b'{"score": ' + b"9" * 10_000 + b"}", None),
        (b'{"score": NaN}', None),
        (build_submission(code="\ud800"), None),
        (build_submission(code="a\0b"), "code"),
        (build_submission(code="x" * 100_001), "code"),
        (build_submission(student="a\0"), "student"),
        (build_submission(student="ann\n"), "student"),
        (build_submission(student=""), "student"),
        (build_submission(student=7), "student"),
        (build_submission(student="teacher"), "student"),
        (build_submission(question="triple"), "question"),
        (build_submission(passed="no"), "passed"),
        (build_submission(passed=None), "passed"),
        (build_submission(score=2), "score"),
        (build_submission(time="2026-01-01T10:00:00"), "time"),
        (build_submission(time="2999-01-01T10:00:00Z"), "time"),
        (build_submission(time="0001-01-01T00:00:00+23:00"), "time"),
        (build_submission(pased=True), "pased"),
        ({"student": "ann", "question": "double", "passed": True}, "key"),
    ],
    ids=range(27),
)
def test_invalid_body_reports_field_and_stores_nothing(api, teacher, question, body, field):
    assert api.get_error("POST", "submissions", body) == (400, field, None)
    assert list(teacher.course.enrolments.all()) == [teacher]


def test_pattern_mismatch_has_readable_message(api):
    error = api.send_request("PUT", "questions/q", {"url": "javascript:alert(1)"}).json()["error"]
    assert error["message"] == "A link starts with http:// or https:// and has no spaces."


@pytest.mark.parametrize(
    ("method", "path", "body", "expected_text"),
    [
        ("GET", "topic", None, "no such address"),
        ("GET", "topics/", None, "without the slash"),
        ("DELETE", "students/ann/", None, "without the slash"),
        ("PATCH", "questions/q", {}, "takes GET, PUT."),
        ("POST", "submissions", build_submission(time="2026-01-01 10:00"), "with its offset"),
        ("POST", "submissions", build_submission(time="2026-01-01T10:00:00"), "with its offset"),
    ],
)
def test_common_client_errors_have_actionable_messages(api, method, path, body, expected_text):
    assert expected_text in api.send_request(method, path, body).json()["error"]["message"]


def test_all_errors_share_one_format(api):
    assert api.get_error("GET", "nothing") == (404, None, None)
    assert api.get_error("GET", f"submissions/{10**30}") == (400, "id", None)
    assert api.get_error("GET", "students/a%00b") == (400, "id", None)
    assert api.get_error("GET", "students?cursor=x") == (400, "cursor", None)
    assert api.get_error("GET", "students?limit=1001") == (400, "limit", None)
    assert api.get_error("GET", "students?" + "a=1&" * 50_000) == (400, None, None)
    assert api.get_error("DELETE", "submissions") == (405, None, None)
    assert api.send_request("DELETE", "submissions")["Allow"] == "GET, POST"
    assert api.get_error("POST", "submissions", b" " * (10 * 2**20 + 1)) == (413, None, None)
    form_response = api.client.post("/api/v1/hints", {"student": "ann"})
    assert (form_response.status_code, form_response.json()["error"]["code"]) == (415, "not-json")


def test_body_under_size_limit_is_accepted(api, question):
    rows = [build_submission(code="#" * 100_000) for _ in range(90)]
    assert len(api("POST", "submissions/bulk", rows)) == 90


def test_rate_limits_are_per_token_and_scope(api, course, question, settings, monkeypatch):
    monkeypatch.setattr(throttling, "WINDOW_SECONDS", 10**9)
    cache.clear()
    settings.API_REQUESTS_A_MINUTE = {"general": 2, "hints": 2, "bulk": 2}
    assert [api.send_request("GET", "").status_code for _ in range(3)] == [200, 200, 429]
    assert api.get_error("GET", "topics") == (429, None, None)
    assert int(api.send_request("GET", "")["Retry-After"]) > 0
    api("POST", "hints", {"student": "ann", "question": "double"})
    TokenClient(course)("GET", "")


def test_requests_succeed_while_cache_is_unavailable(api, settings, tmp_path):
    redis_backend = "django.core.cache.backends.redis.RedisCache"
    settings.REDIS_URL = f"unix://{tmp_path}/absent"
    settings.CACHES = {"default": {"BACKEND": redis_backend, "LOCATION": settings.REDIS_URL}}
    assert api("GET", "")["id"] == "python"
