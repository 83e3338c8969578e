"""Moves HTTP bodies between clients and spool files, within limits on time, memory and disk."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, Any, ClassVar

from django.conf import settings

type Message = Mapping[str, Any]
type Receive = Callable[[], Awaitable[Message]]
type Send = Callable[[Message], Awaitable[None]]

MAX_MEMORY_BYTES = 128 * 1024
"""A longer body moves to a temporary file."""
MAX_SPOOLED_BYTES = 512 * 2**20
"""For all the request bodies that one process holds."""
QUOTA_EXEMPT_BYTES = 2 * 2**20
"""A body up to this size ignores `MAX_SPOOLED_BYTES`, so that uploads cannot displace programs."""
CHUNK_BYTES = 32 * 1024
IDLE_TIMEOUT_SECONDS = 30.0
MIN_BYTES_PER_SECOND = 1024

INCOMPLETE_BODY = "The request body was incomplete, so nothing was changed. Send it again."
SERVER_BUSY = "The site is busy, so nothing was changed. Try again in a moment."


class TransferError(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def create_spool() -> IO[bytes]:
    # Use `settings.HOME`, because the system's temporary directory is often a tmpfs.
    return SpooledTemporaryFile(MAX_MEMORY_BYTES, dir=str(settings.HOME))


class RequestBody:
    """A spooled request body, which counts towards `MAX_SPOOLED_BYTES` until it is closed."""

    total_size: ClassVar[int] = 0

    def __init__(self) -> None:
        self.file = create_spool()
        self.size = 0

    async def receive_chunks(
        self, receive: Receive, content_length: int | None, max_size: int
    ) -> None:
        """Read the whole body or raise `TransferError`. A chunked body has no `content_length`."""
        started_at = asyncio.get_running_loop().time()
        has_more = True
        while has_more and self.size != content_length:
            try:
                async with asyncio.timeout_at(_compute_deadline(started_at, self.size)):
                    message = await receive()
            except TimeoutError:
                raise TransferError(HTTPStatus.REQUEST_TIMEOUT, INCOMPLETE_BODY) from None
            if message["type"] == "http.disconnect":
                raise TransferError(HTTPStatus.BAD_REQUEST, INCOMPLETE_BODY)
            self._append_chunk(message.get("body", b""), max_size)
            has_more = message.get("more_body", False)
        if content_length not in (None, self.size):
            raise TransferError(HTTPStatus.BAD_REQUEST, INCOMPLETE_BODY)
        self.file.seek(0)

    def close(self) -> None:
        RequestBody.total_size -= self.size
        self.file.close()

    def _append_chunk(self, chunk: bytes, max_size: int) -> None:
        self.size += len(chunk)
        RequestBody.total_size += len(chunk)
        if self.size > max_size:
            raise TransferError(HTTPStatus.CONTENT_TOO_LARGE, "The request body is too large.")
        if self.size > QUOTA_EXEMPT_BYTES and RequestBody.total_size > MAX_SPOOLED_BYTES:
            raise TransferError(HTTPStatus.SERVICE_UNAVAILABLE, SERVER_BUSY)
        self.file.write(chunk)


async def send_body(send: Send, spool: IO[bytes]) -> None:
    """Send the contents of `spool` as the response body, and stop if a chunk times out."""
    size = spool.tell()
    spool.seek(0)
    if size <= MAX_MEMORY_BYTES:
        await send({"type": "http.response.body", "body": spool.read()})
        return
    started_at = asyncio.get_running_loop().time()
    with suppress(TimeoutError):
        while chunk := spool.read(CHUNK_BYTES):
            has_more = spool.tell() < size
            async with asyncio.timeout_at(_compute_deadline(started_at, spool.tell())):
                await send({"type": "http.response.body", "body": chunk, "more_body": has_more})
            # `send` need not suspend, and other requests must run between chunks.
            await asyncio.sleep(0)


def _compute_deadline(started_at: float, transferred_bytes: int) -> float:
    """Return the next chunk's event loop deadline, from `started_at` and `transferred_bytes`."""
    now = asyncio.get_running_loop().time()
    return IDLE_TIMEOUT_SECONDS + min(now, started_at + transferred_bytes / MIN_BYTES_PER_SECOND)
