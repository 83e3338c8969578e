"""Serializes a response, and restores it only for the browser that it was sent to."""

from dataclasses import dataclass

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse

type Credentials = tuple[str, str]
"""The values of the session cookie and the CSRF cookie."""


@dataclass(frozen=True)
class StoredResponse:
    status: int
    headers: dict[str, str]
    cookies: list[str]
    content: bytes
    # Signing in or out replaces the cookies, and a duplicate may be sent on either side of that.
    credentials_before: Credentials
    credentials_after: Credentials


def serialize_response(request: HttpRequest, response: HttpResponse) -> bytes:
    new_cookies = {name: cookie.value for name, cookie in response.cookies.items()}
    stored_response = StoredResponse(
        response.status_code,
        dict(response.items()),
        [cookie.OutputString() for cookie in response.cookies.values()],
        response.content,
        _get_credentials(request.COOKIES),
        _get_credentials(request.COOKIES | new_cookies),
    )
    return msgspec.msgpack.encode(stored_response)


def restore_response(request: HttpRequest, serialized_response: bytes) -> HttpResponse | None:
    """Return the deserialized response, or None if `request` has other credentials or the session
    has ended.
    """
    stored_response = msgspec.msgpack.decode(serialized_response, type=StoredResponse)
    credentials = _get_credentials(request.COOKIES)
    if credentials not in (stored_response.credentials_before, stored_response.credentials_after):
        return None
    session_key, _ = stored_response.credentials_after
    if session_key and not request.session.exists(session_key):
        return None
    response = HttpResponse(
        stored_response.content, status=stored_response.status, headers=stored_response.headers
    )
    for cookie in stored_response.cookies:
        response.cookies.load(cookie)
    return response


def _get_credentials(cookies: dict[str, str]) -> Credentials:
    return cookies.get(settings.SESSION_COOKIE_NAME, ""), cookies.get(settings.CSRF_COOKIE_NAME, "")
