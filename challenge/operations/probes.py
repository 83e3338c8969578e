"""Liveness, readiness and metrics endpoints."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from challenge.common.exceptions import UserError
from challenge.jobs import is_broker_available
from challenge.operations.disk import probe_local_disks, probe_postgresql_disk
from challenge.operations.versions import has_pending_migrations
lazy from challenge.operations.metrics import CONTENT_TYPE, render_metrics

Handler = Callable[[HttpRequest], HttpResponse]
POSTGRESQL_DISK_FULL = "53100"

logger = logging.getLogger(__name__)


def serve_probes(get_response: Handler) -> Handler:
    """Serve probe paths before the host and HTTPS checks, because probes connect by IP address."""
    views_by_path = {
        "/healthz": check_liveness,
        "/readyz": check_readiness,
        "/metrics": serve_metrics,
    }
    return lambda request: views_by_path.get(request.path, get_response)(request)


@require_safe
def check_liveness(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


@require_safe
def check_readiness(request: HttpRequest) -> HttpResponse:
    """Return 503 if a disk or the database is unavailable, otherwise 200. The broker status is only
    reported.
    """
    try:
        probe_local_disks()
    except OSError as error:
        logger.exception("Not ready: the disk does not accept writes.")
        return JsonResponse({"disk": error.strerror}, status=503)
    if (state := _get_database_state()) != "ok":
        return JsonResponse({"database": state}, status=503)
    return JsonResponse({"database": "ok", "broker": "ok" if is_broker_available() else "down"})


@require_safe
def serve_metrics(request: HttpRequest) -> HttpResponse:
    bearer_token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if not (settings.METRICS_TOKEN and constant_time_compare(bearer_token, settings.METRICS_TOKEN)):
        error_body = {"error": "Send HINTWISE_METRICS_TOKEN as a bearer token."}
        return JsonResponse(error_body, status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(render_metrics(), content_type=CONTENT_TYPE)


def _get_database_state() -> str:
    try:
        if connection.vendor == "postgresql":
            probe_postgresql_disk()
        return "not upgraded" if has_pending_migrations() else "ok"
    except UserError:
        return "from a later version"
    except Error as error:
        logger.exception("Not ready: the database cannot be used.")
        is_full = getattr(error.__cause__, "sqlstate", None) == POSTGRESQL_DISK_FULL
        return "disk full" if is_full else "down"
