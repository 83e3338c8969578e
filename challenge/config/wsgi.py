"""The entry point for a WSGI server. It needs a proxy in front that buffers slow clients."""

import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application

from challenge.common.sqlite import configure_server_process, sync_to_disk
from challenge.operations.transfers import CHUNK_BYTES, INCOMPLETE_BODY, create_spool
from challenge.web.limits import LENGTH_REQUIRED, get_declared_length, get_read_limit

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "challenge.config.settings")
configure_server_process()
django_application = get_wsgi_application()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """Buffer the request body from `environ`, then return Django's response.

    Django itself would accept a body that is shorter than its Content-Length.
    """
    if get_read_limit(environ) is None:
        return handle_complete_request(environ, start_response)
    # WSGI cannot distinguish a truncated chunked body from a complete one.
    if "HTTP_TRANSFER_ENCODING" in environ:
        return _reject_request(start_response, "411 Length Required", LENGTH_REQUIRED)
    with create_spool() as body:
        while remaining_bytes := get_declared_length(environ) - body.tell():
            if not body.write(environ["wsgi.input"].read(min(remaining_bytes, CHUNK_BYTES))):
                return _reject_request(start_response, "400 Bad Request", INCOMPLETE_BODY)
        body.seek(0)
        return handle_complete_request(environ | {"wsgi.input": body}, start_response)


def handle_complete_request(
    environ: WSGIEnvironment, start_response: StartResponse
) -> Iterable[bytes]:
    """Run Django, then sync the request's database writes to disk before responding."""
    response = django_application(environ, start_response)
    if environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
        sync_to_disk()
    return response


def _reject_request(start_response: StartResponse, status: str, message: str) -> list[bytes]:
    start_response(status, [("Content-Type", "text/plain; charset=utf-8")])
    return [message.encode()]
