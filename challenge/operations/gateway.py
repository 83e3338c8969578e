"""Serves a WSGI application over ASGI, so that no application thread ever waits for a client.

The event loop receives the whole request, a thread writes the whole response to a spool, and the
event loop sends it. Django's own ASGI handler would start a thread, and so open a database
connection, for each request, and has no limit on a body's size or duration.
"""

import asyncio
import logging
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from typing import IO, Any
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

from challenge.operations.transfers import (
    SERVER_BUSY,
    Message,
    Receive,
    RequestBody,
    Send,
    TransferError,
    create_spool,
    send_body,
)

THREAD_COUNT = 2
"""They last as long as the process, and each keeps one database connection."""
MAX_PENDING_REQUESTS = 1000

logger = logging.getLogger(__name__)


class Gateway:
    """`get_read_limit` returns the size up to which a request's body is read.

    It returns None for a request that `application` rejects on its headers alone.
    """

    def __init__(
        self, application: WSGIApplication, get_read_limit: Callable[[WSGIEnvironment], int | None]
    ) -> None:
        self.application = application
        self.get_read_limit = get_read_limit
        self.executor = ThreadPoolExecutor(THREAD_COUNT, thread_name_prefix="web")
        self.pending_count = 0

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = build_environ(scope)
        with create_spool() as response_body:
            try:
                response_start = await self._handle_request(environ, receive, response_body)
            except TransferError as error:
                await _send_error(send, error.status, str(error))
            except Exception:
                logger.exception("A request or response body could not be buffered.")
                await _send_error(send, HTTPStatus.INTERNAL_SERVER_ERROR, "Something went wrong.")
            else:
                await send(response_start)
                await send_body(send, response_body)

    async def _handle_request(
        self, environ: WSGIEnvironment, receive: Receive, response_body: IO[bytes]
    ) -> Message:
        with closing(RequestBody()) as request_body:
            if (max_size := self.get_read_limit(environ)) is not None:
                await request_body.receive_chunks(receive, _get_content_length(environ), max_size)
            environ["wsgi.input"] = request_body.file
            if self.pending_count >= MAX_PENDING_REQUESTS:
                raise TransferError(HTTPStatus.SERVICE_UNAVAILABLE, SERVER_BUSY)
            self.pending_count += 1
            try:
                return await asyncio.get_running_loop().run_in_executor(
                    self.executor, self._run_application, environ, response_body
                )
            finally:
                self.pending_count -= 1

    def _run_application(self, environ: WSGIEnvironment, response_body: IO[bytes]) -> Message:
        """Call the WSGI application with `environ`, write its output to `response_body`, and return
        the `http.response.start` message.
        """
        response_start: dict[str, Any] = {"type": "http.response.start"}

        def start_response(
            status: str, headers: list[tuple[str, str]], exc_info: object = None
        ) -> Callable[[bytes], object]:
            response_start["status"] = int(status[:3])
            response_start["headers"] = [
                (name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers
            ]
            return response_body.write

        # A streamed response may hold a database cursor, so this thread must exhaust and close it.
        chunks = self.application(environ, start_response)
        try:
            for chunk in chunks:
                response_body.write(chunk)
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
        return response_start


def build_environ(scope: Message) -> WSGIEnvironment:
    environ: WSGIEnvironment = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for raw_name, raw_value in scope["headers"]:
        # X_Forwarded_For would otherwise have the same key as the proxy's X-Forwarded-For.
        if b"_" in raw_name:
            continue
        key, value = raw_name.decode().upper().replace("-", "_"), raw_value.decode("latin-1")
        if key in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            environ[key] = value
        elif (key := f"HTTP_{key}") in environ:
            environ[key] += f"{';' if key == 'HTTP_COOKIE' else ','}{value}"
        else:
            environ[key] = value
    return environ


def _get_content_length(environ: WSGIEnvironment) -> int | None:
    if "HTTP_TRANSFER_ENCODING" in environ:
        return None
    return int(environ.get("CONTENT_LENGTH", 0))


async def _send_error(send: Send, status: HTTPStatus, message: str) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status.value, "headers": headers})
    await send({"type": "http.response.body", "body": message.encode()})
