"""JSON Lines logging that omits user-supplied data."""

import errno
import json
import logging
import os
import time
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
lazy import ssl

lazy from django.http import HttpRequest, HttpResponse

type Handler = Callable[[HttpRequest], HttpResponse]

logger = logging.getLogger("challenge.requests")


def log_requests(get_response: Handler) -> Handler:
    def log_request(request: HttpRequest) -> HttpResponse:
        start_time = time.perf_counter()
        response = get_response(request)
        elapsed_seconds = round(time.perf_counter() - start_time, 4)
        logger.info(
            "",
            extra={
                "request": request,
                "status_code": response.status_code,
                "seconds": elapsed_seconds,
            },
        )
        return response

    return log_request


class JsonLinesFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
        }
        if request := getattr(record, "request", None):
            # Log the route pattern, because the path can contain a one-time token or a student id.
            route = getattr(getattr(request, "resolver_match", None), "route", None)
            entry |= {
                "message": "Request failed" if record.levelno > logging.INFO else "Request",
                "method": getattr(request, "method", None),
                "route": route,
                "status": getattr(record, "status_code", None),
                "seconds": getattr(record, "seconds", None),
            }
        elif record.name == "celery.app.trace" and record.exc_info:
            entry |= {"message": "Task failed", "task": getattr(record, "data", {}).get("name")}
        else:
            entry["message"] = record.getMessage()
        if record.exc_info and (error := record.exc_info[1]):
            # Omit the exception message, which may contain a row, a program or a password.
            frames = traceback.extract_tb(error.__traceback__)
            entry["error"] = f"{type(error).__module__}.{type(error).__qualname__}"
            if cause := describe_cause(error):
                entry["cause"] = cause
            entry["traceback"] = [
                f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames
            ]
        return json.dumps(entry)


def describe_cause(error: BaseException) -> str | None:
    """Return the first error code in the chain of `error`. A code contains no user data."""
    chained_error: BaseException | None = error
    while chained_error:
        if sqlite_code := getattr(chained_error, "sqlite_errorname", None):
            return str(sqlite_code)
        if sqlstate := getattr(chained_error, "sqlstate", None):
            return f"SQLSTATE {sqlstate}: {type(chained_error).__name__}"
        if isinstance(chained_error, ssl.SSLError):
            return f"TLS: {getattr(chained_error, 'reason', None)}"
        if (
            isinstance(chained_error, OSError)
            and chained_error.errno
            and chained_error.errno in errno.errorcode
        ):
            return f"{errno.errorcode[chained_error.errno]}: {os.strerror(chained_error.errno)}"
        chained_error = chained_error.__cause__ or chained_error.__context__
    return None
