"""Rate limits for password and join attempts, which allow for a class that shares one IP."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from challenge.accounts.actions.attempts import record_attempt, refund_attempt
from challenge.common.rate_limits import RateLimit

WINDOW_SECONDS = 600
USERNAME_IP_FAILURE_LIMIT = RateLimit("sign-in", 10, WINDOW_SECONDS)
USERNAME_FAILURE_LIMIT = RateLimit("sign-in-name", 100, WINDOW_SECONDS)
IP_FAILURE_LIMIT = RateLimit("sign-in-address", 300, WINDOW_SECONDS)
THROTTLED_IP_FAILURE_LIMIT = RateLimit("sign-in-suspect", 1, WINDOW_SECONDS)
BROWSER_JOIN_LIMIT = RateLimit("join-browser", 20, WINDOW_SECONDS)
IP_JOIN_LIMIT = RateLimit("join-address", 1500, WINDOW_SECONDS)


def reserve_password_attempt(request: HttpRequest, username: str) -> list[str] | None:
    """Record a failed attempt for `username` before the password check, so that concurrent attempts
    respect the rate limits.

    Return the counter keys to refund if the password is correct, or None if a limit is exceeded.
    """
    client_ip = _get_client_ip(request)
    counter_keys: list[str] = []

    def count_attempt(rate_limit: RateLimit, *identity: str) -> bool:
        counter_keys.append(rate_limit.build_key(*identity))
        return record_attempt(counter_keys[-1], rate_limit.window_seconds) <= rate_limit.max_hits

    if (
        count_attempt(USERNAME_IP_FAILURE_LIMIT, username, client_ip)
        and count_attempt(USERNAME_FAILURE_LIMIT, username)
        # A throttled IP gets one attempt per username, so a correct password still succeeds.
        and (
            count_attempt(IP_FAILURE_LIMIT, client_ip)
            or count_attempt(THROTTLED_IP_FAILURE_LIMIT, username, client_ip)
        )
    ):
        return counter_keys
    refund_attempt(counter_keys)
    return None


def record_join_attempt(request: HttpRequest) -> bool:
    """Record a join attempt for `request`, and return whether it is within the browser and IP rate
    limits.
    """
    browser_id = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
    return all(
        record_attempt(rate_limit.build_key(identity), rate_limit.window_seconds)
        <= rate_limit.max_hits
        for rate_limit, identity in (
            (BROWSER_JOIN_LIMIT, browser_id),
            (IP_JOIN_LIMIT, _get_client_ip(request)),
        )
    )


def render_rate_limit_error(request: HttpRequest) -> HttpResponse:
    retry_seconds = BROWSER_JOIN_LIMIT.get_remaining_seconds()
    response = render(request, "429.html", {"minutes": retry_seconds // 60 + 1}, status=429)
    response["Retry-After"] = retry_seconds
    return response


def _get_client_ip(request: HttpRequest) -> str:
    # The reverse proxy appends the last entry. Earlier entries are client-controlled.
    forwarded_for = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    return forwarded_for.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")
