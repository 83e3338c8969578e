"""Converts every exception to the API's one error format."""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.core.exceptions import SuspiciousOperation
from django.db import OperationalError
from django.http import Http404
from rest_framework.exceptions import APIException, Throttled, ValidationError
from rest_framework.response import Response
from rest_framework.settings import api_settings

from challenge.common.exceptions import UserError
from challenge.privacy.queries import is_caused_by_erasure
from challenge.submissions.actions.external import KeyConflictError

logger = logging.getLogger(__name__)

MAX_FIELD_NAME_LENGTH = 100


class ErrorType(NamedTuple):
    code: str
    description: str


ERROR_TYPES = {
    400: ErrorType("invalid", "Something in the request is wrong."),
    401: ErrorType("unauthenticated", "The token is missing, unknown or revoked."),
    403: ErrorType("forbidden", "A token may not do this."),
    404: ErrorType("not-found", "There is no such thing in the token's course."),
    405: ErrorType("method-not-allowed", "The address does not take this method."),
    409: ErrorType("conflict", "The key was already used for something else."),
    413: ErrorType("too-large", "The body is over the size limit."),
    415: ErrorType("not-json", "The body is not `application/json`."),
    429: ErrorType("rate-limited", "Too many requests. Wait for `Retry-After` seconds."),
    500: ErrorType("server-error", "Something went wrong at our end."),
    503: ErrorType("unavailable", "The database is busy or away. Send the request again."),
}


class BodyTooLarge(APIException):
    status_code = 413


def handle_exception(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, ValidationError):
        error = _convert_validation_error(error)
    status, message = _get_status_and_message(error)
    if status == 404 and context["request"].path.endswith("/"):
        message += " Try it without the slash at the end."
    field_path, row_number = None, None
    if isinstance(error, UserError):
        field_path = error.field
        # Actions process a single object as a list of one.
        if error.row_index is not None and context["view"].has_list_body:
            row_number = error.row_index + 1
    response = Response(build_error_body(status, message, field_path, row_number), status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if isinstance(error, Throttled):
        response["Retry-After"] = vars(error)["wait"]
    return response


def build_error_body(
    status: int, message: str, field: str | None = None, row: int | None = None
) -> dict[str, Any]:
    code = ERROR_TYPES[status].code
    return {"error": {"code": code, "message": message, "field": field, "row": row}}


def _get_status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case KeyConflictError():
            return 409, str(error)
        case UserError():
            return 400, str(error)
        case APIException():
            return error.status_code, str(error.detail)
        case Http404():
            status = 404
        case SuspiciousOperation():
            status = 400
        case _ if is_caused_by_erasure(error):
            status = 404
        case _:
            logger.error("An API request failed.", exc_info=error)
            status = 503 if isinstance(error, OperationalError) else 500
    return status, ERROR_TYPES[status].description


def _convert_validation_error(error: ValidationError) -> UserError:
    """Return a `UserError` for the first message in `error`, with a field path such as
    `cases[0].expected`.
    """
    path, message = next(_flatten_errors(error.detail, ()))
    row_index = path[0] if path and isinstance(path[0], int) else None
    field_path = "".join(
        f"[{key}]" if isinstance(key, int) else f".{key[:MAX_FIELD_NAME_LENGTH]}"
        for key in (path if row_index is None else path[1:])
    )
    return UserError(message, field_path.removeprefix(".") or None, row_index=row_index)


def _flatten_errors(
    detail: Any, path: tuple[str | int, ...]
) -> Iterator[tuple[tuple[str | int, ...], str]]:
    match detail:
        case dict():
            for key, child in detail.items():
                is_field = key != api_settings.NON_FIELD_ERRORS_KEY
                yield from _flatten_errors(child, (*path, key) if is_field else path)
        case list():
            for child in detail:
                yield from _flatten_errors(child, path)
        case _:
            yield path, str(detail)
