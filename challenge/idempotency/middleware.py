"""Deduplicates every POST that has a CSRF token, so forms need no code of their own."""

import logging
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from challenge.idempotency import actions
from challenge.idempotency.keys import RequestKey, derive_request_key
from challenge.idempotency.models import FormRequest
from challenge.idempotency.responses import restore_response, serialize_response

logger = logging.getLogger(__name__)

WRITE_STATEMENT = re.compile(r"\s*(INSERT|UPDATE|DELETE|WITH)\b", re.IGNORECASE)

type View = Callable[..., HttpResponseBase]


def idempotency_exempt(view: View) -> View:
    """Exempt `view` from deduplication, which costs two writes. `view` must be idempotent."""
    vars(view)["idempotency_exempt"] = True
    return view


def allow_retry(request: HttpRequest) -> None:
    """Allow a duplicate of `request` to execute, by ignoring the writes made so far."""
    if execution := vars(request).get("form_execution"):
        execution.has_written = False


@dataclass
class Execution:
    key: RequestKey
    has_written: bool = False
    exit_stack: ExitStack = field(default_factory=ExitStack)

    def detect_write(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        self.has_written = self.has_written or bool(WRITE_STATEMENT.match(sql))
        return execute(sql, *arguments)


class IdempotencyMiddleware:
    """Must precede the CSP, session, CSRF and message middleware, to store their headers."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        try:
            response = self.get_response(request)
        finally:
            if execution := vars(request).get("form_execution"):
                execution.exit_stack.close()
        if execution:
            try:
                _record_response(execution, request, response)
            except DatabaseError:
                # The response may hold the only copy of a password, so it is still sent.
                logger.exception("Could not store the response to a form")
        return response

    def process_view(self, request: HttpRequest, view: View, *_: Any) -> HttpResponse | None:
        if request.method != "POST":
            return None
        if getattr(view, "idempotency_exempt", False) or getattr(view, "csrf_exempt", False):
            return None
        if (key := derive_request_key(request)) is None:
            return None
        if original_request := actions.claim_request_or_wait(key.id):
            return _replay_response(request, key, original_request)
        execution = vars(request)["form_execution"] = Execution(key)
        execution.exit_stack.enter_context(connection.execute_wrapper(execution.detect_write))
        return None


def _record_response(
    execution: Execution, request: HttpRequest, response: HttpResponseBase
) -> None:
    key = execution.key
    if response.status_code >= 400 or not execution.has_written:
        # The cause of a rejection may be temporary, so a retry is executed again.
        actions.release_request(key.id)
    elif isinstance(response, HttpResponse):
        actions.finish_request(key.id, key.encrypt(serialize_response(request, response)))
    else:
        actions.finish_request(key.id, None)


def _replay_response(
    request: HttpRequest, key: RequestKey, original_request: FormRequest
) -> HttpResponse:
    if original_request.encrypted_response:
        serialized_response = key.decrypt(bytes(original_request.encrypted_response))
        if response := restore_response(request, serialized_response):
            return response
    return render(request, "409.html", {"is_finished": original_request.is_finished}, status=409)
