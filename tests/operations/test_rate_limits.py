from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.contrib.auth.hashers import make_password
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.urls import reverse

from challenge.common import circuit_breaker, rate_limits
from challenge.submissions.actions.submitting import PROGRAM_RATE_LIMIT
from challenge.submissions.models import Status, Submission
from challenge.web.front import throttling
from tests.fixtures import DOUBLE_SOLUTION, PASSWORD, create_signed_in_client


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Freeze time, so that no rate limit window ends during a test."""
    frozen_clock = SimpleNamespace(now=0)
    monkeypatch.setattr(rate_limits, "time", SimpleNamespace(time=lambda: frozen_clock.now))
    return frozen_clock


@pytest.fixture
def fast_password_hasher(settings, monkeypatch):
    settings.PASSWORD_HASHERS = [
        "django.contrib.auth.hashers.MD5PasswordHasher",
        *settings.PASSWORD_HASHERS,
    ]
    monkeypatch.setattr("tests.fixtures._get_password_hash", lambda: make_password(PASSWORD))


pytestmark = pytest.mark.usefixtures("fast_password_hasher")


def post_sign_in(username, password=PASSWORD, **request_options):
    form = {"username": username, "password": password}
    return Client().post("/sign-in/", form, **request_options).status_code


def disconnect_redis(settings, directory):
    settings.REDIS_URL = f"unix://{directory}/absent"
    backend = "django.core.cache.backends.redis.RedisCache"
    settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": settings.REDIS_URL}}


def test_sign_in_limit_applies_per_username_and_ip_until_window_ends(student, classmate, clock):
    assert [post_sign_in("Student", "guess") for _ in range(11)] == [200] * 10 + [429]
    assert post_sign_in("student") == 429
    assert post_sign_in("classmate") == 302
    assert post_sign_in("student", REMOTE_ADDR="192.0.2.1") == 302
    clock.now += throttling.WINDOW_SECONDS
    assert post_sign_in("student") == 302


def test_wrong_old_password_shares_sign_in_limit(student):
    client = create_signed_in_client(student)

    def post_password_change(old_password, confirmation="a new password"):
        form = {
            "old_password": old_password,
            "new_password1": "a new password",
            "new_password2": confirmation,
        }
        return client.post(reverse("account"), form).status_code

    assert {post_password_change(PASSWORD, "a typing error") for _ in range(11)} == {200}
    assert [post_password_change("guess") for _ in range(11)] == [200] * 10 + [429]
    assert post_password_change(PASSWORD) == 429
    assert post_sign_in("student") == 429
    assert post_sign_in("student", REMOTE_ADDR="192.0.2.1") == 302


def test_sign_in_failures_are_counted_without_cache(student, settings, tmp_path):
    for _ in range(5):
        post_sign_in("student", "guess")
    cache.clear()
    disconnect_redis(settings, tmp_path)
    assert [post_sign_in("student", "guess") for _ in range(6)] == [200] * 5 + [429]


def test_concurrent_sign_in_failures_respect_limit(transactional_db, student):
    def post_wrong_password(_):
        try:
            return post_sign_in("student", "guess")
        finally:
            connection.close()

    for _ in range(8):
        post_sign_in("student", "guess")
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(post_wrong_password, range(6))) == [200] * 2 + [429] * 4


def test_successful_and_throttled_sign_ins_are_not_counted(student, monkeypatch):
    monkeypatch.setattr(
        throttling,
        "USERNAME_FAILURE_LIMIT",
        rate_limits.RateLimit("name", 11, throttling.WINDOW_SECONDS),
    )
    assert {post_sign_in("student") for _ in range(12)} == {302}
    assert [post_sign_in("student", "guess") for _ in range(13)] == [200] * 10 + [429] * 3
    assert post_sign_in("student", REMOTE_ADDR="192.0.2.1") == 302


def test_rate_limit_falls_back_to_process_memory_without_redis(settings, tmp_path):
    disconnect_redis(settings, tmp_path)
    rate_limit = rate_limits.RateLimit("outage", 2, 60)
    assert [rate_limit.record_hit(tmp_path) for _ in range(3)] == [True, True, False]


def test_throttled_ip_allows_one_failure_per_username(student, client):
    for index in range(throttling.IP_FAILURE_LIMIT.max_hits):
        client.post("/sign-in/", {"username": f"name{index}"})
    assert [post_sign_in("another", "guess") for _ in range(2)] == [200, 429]
    assert post_sign_in("student") == 302


def test_sign_in_limit_uses_last_forwarded_ip_behind_proxy(student, settings):
    settings.BEHIND_PROXY = True
    for index in range(10):
        post_sign_in(
            "student", "guess", headers={"X-Forwarded-For": f"192.0.2.{index}, 198.51.100.1"}
        )
    assert post_sign_in("student", headers={"X-Forwarded-For": "192.0.2.99, 198.51.100.1"}) == 429
    assert post_sign_in("student", headers={"X-Forwarded-For": "198.51.100.2"}) == 302


def test_join_limit_for_one_browser_does_not_block_others(classroom):
    def post_join(client, code, index):
        client.get("/join/")
        form = {"code": code, "username": f"pupil{index}", "name": "Pupil", "password": PASSWORD}
        return client.post("/join/", form).status_code

    throttled_client = Client()
    assert [post_join(throttled_client, "WRONG", 0) for _ in range(21)] == [200] * 20 + [429]
    assert {post_join(Client(), classroom.formatted_join_code, index) for index in range(35)} == {
        302
    }


def test_submit_limit_is_per_student(student, classmate, question):
    def submit_program(client):
        text = client.post("/c/python/q/double/-/submit/", {"code": DOUBLE_SOLUTION}).text
        Submission.objects.update(status=Status.JUDGED, passed=True)
        return text

    client = create_signed_in_client(student)
    for _ in range(PROGRAM_RATE_LIMIT.max_hits):
        assert "Checking" in submit_program(client)
    assert "Please wait" in submit_program(client)
    assert "Checking" in submit_program(create_signed_in_client(classmate))


def test_circuit_breaker_opens_after_slow_failure_until_cooldown_ends(monkeypatch, clock):
    monkeypatch.setattr(circuit_breaker, "time", SimpleNamespace(monotonic=lambda: clock.now))
    breaker = circuit_breaker.CircuitBreaker()

    @breaker.record_failures()
    def raise_timeout():
        clock.now += 1
        raise TimeoutError

    with pytest.raises(TimeoutError):
        raise_timeout()
    assert breaker.is_open
    clock.now += circuit_breaker.COOLDOWN_FACTOR
    assert not breaker.is_open
