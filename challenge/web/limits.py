"""Rejects requests that are too large, have no length or contain null characters."""

from collections.abc import Callable
from wsgiref.types import WSGIEnvironment

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

MEGABYTE = 1024 * 1024
MAX_UPLOAD_BYTES = 64 * MEGABYTE
# `normalize_source` validates these fields, and its error is shown beside the editor.
EDITOR_FIELDS = ("code", "given", "replaces")
LENGTH_REQUIRED = "A request must state its length in Content-Length."

Handler = Callable[[HttpRequest], HttpResponse]


def reject_invalid_requests(get_response: Handler) -> Handler:
    def validate_request(request: HttpRequest) -> HttpResponse:
        if get_read_limit(request.META) is None:
            return _reject_unread_body(request)
        # The API validates its own fields, and responds in JSON.
        if _is_api_request(request.META):
            return get_response(request)
        if _has_null_character(request):
            return _render_error(request, "It holds a null character, so it is not text.", 400)
        response = get_response(request)
        # Add a body to Django's empty 405 response, which a POST redirected through sign-in
        # receives.
        if isinstance(response, HttpResponseNotAllowed):
            response.content = render_to_string("405.html")
            response["Content-Length"] = len(response.content)
        return response

    return validate_request


def get_read_limit(environ: WSGIEnvironment) -> int | None:
    """Return the maximum body size in bytes for `environ`, or None to reject the request unread."""
    # Django reads a chunked body as empty, which would save an empty draft. The API validates
    # Content-Length itself.
    if "HTTP_TRANSFER_ENCODING" in environ and not _is_api_request(environ):
        return None
    max_size = _get_max_body_size(environ)
    return max_size if get_declared_length(environ) <= max_size else None


def get_declared_length(environ: WSGIEnvironment) -> int:
    content_length = str(environ.get("CONTENT_LENGTH", ""))
    return int(content_length) if content_length.isdecimal() else 0


def _get_max_body_size(environ: WSGIEnvironment) -> int:
    is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
    return MAX_UPLOAD_BYTES if is_upload else int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _is_api_request(environ: WSGIEnvironment) -> bool:
    return bool(environ.get("PATH_INFO", "").startswith("/api/"))


def _reject_unread_body(request: HttpRequest) -> HttpResponse:
    if _is_api_request(request.META):
        message = "The body is over the size limit. Send it in parts."
        error = {"code": "too-large", "message": message, "field": None, "row": None}
        return JsonResponse({"error": error}, status=413)
    if "Transfer-Encoding" in request.headers:
        return _render_error(request, LENGTH_REQUIRED, 411)
    megabytes = _get_max_body_size(request.META) // MEGABYTE
    return render(request, "413.html", {"megabytes": megabytes}, status=413)


def _has_null_character(request: HttpRequest) -> bool:
    """Return whether `request` contains NUL, which PostgreSQL rejects in values and queries."""
    fields = [*request.GET.lists(), *request.POST.lists()]
    field_strings = [
        text for name, values in fields if name not in EDITOR_FIELDS for text in (name, *values)
    ]
    session_key = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    return any("\0" in text for text in (request.path, session_key, *field_strings))


def _render_error(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    return render(request, "400.html", {"reason": reason}, status=status)
