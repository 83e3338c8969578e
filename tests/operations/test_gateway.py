"""The gateway's limits at a small scale, and the WSGI entry point."""

import asyncio

import pytest

from challenge.operations import gateway, transfers
from tests.operations.test_serving import CREATE_STUDENT_SCRIPT

WSGI_REQUESTS = """
import io
from django.test import RequestFactory
from challenge.config.wsgi import application
from challenge.submissions.models import Submission
client = create_signed_in_client(course.enrolments.get())
for body, headers in (
    (b"code=pass", {"CONTENT_LENGTH": "12"}),
    (b"code=pass", {"HTTP_TRANSFER_ENCODING": "chunked"}),
    (b"code=pass%0A", {}),
):
    environ = RequestFactory().post(
        "/c/python/q/double/-/submit/", body, "application/x-www-form-urlencoded",
        HTTP_HOST="127.0.0.1", HTTP_X_CSRFTOKEN="a" * 32,
        HTTP_COOKIE=f"csrftoken={'a' * 32}; sessionid={client.cookies['sessionid'].value}",
    ).environ | headers | {"wsgi.input": io.BytesIO(body)}
    application(environ, lambda status, _: print(status[:3], Submission.objects.count()))
"""


def echo_body(environ, start_response):
    start_response("200 OK", [])
    return [environ["wsgi.input"].read()]


async def send_request(application, chunks, content_length, delay=0.0, send=None):
    """Send `chunks` to `application` and return the response status. `receive` blocks after the
    last chunk.
    """
    scope = {
        "method": "POST",
        "raw_path": b"/",
        "query_string": b"",
        "server": ("127.0.0.1", 80),
        "client": ("127.0.0.1", 1),
        "http_version": "1.1",
        "scheme": "http",
        "headers": [(b"content-length", str(content_length).encode())],
    }
    remaining_chunks, messages = iter(chunks), []

    async def receive():
        await asyncio.sleep(delay)
        chunk = next(remaining_chunks, None) or await asyncio.Future()
        return {"type": "http.request", "body": chunk, "more_body": True}

    async def record_message(message):
        messages.append(message)
        if send:
            await send(message)

    await application(scope, receive, record_message)
    return messages[0]["status"]


@pytest.fixture
def application():
    application = gateway.Gateway(echo_body, lambda environ: 2**30)
    yield application
    application.executor.shutdown()
    assert transfers.RequestBody.total_size == 0


@pytest.fixture
def short_timeout(monkeypatch):
    monkeypatch.setattr(transfers, "IDLE_TIMEOUT_SECONDS", 0.1)


def test_stalled_body_times_out(application, short_timeout):
    assert asyncio.run(send_request(application, [bytes(10**6)], 10**7)) == 408


def test_body_below_minimum_rate_times_out(application, short_timeout):
    assert asyncio.run(send_request(application, [b"x"] * 100, 100, delay=0.02)) == 408


def test_unread_response_is_aborted(application, short_timeout):
    sent_sizes = []

    async def stall_on_body(message):
        if "body" in message:
            sent_sizes.append(len(message["body"]))
            await asyncio.Future()

    asyncio.run(send_request(application, [bytes(10**6)], 10**6, send=stall_on_body))
    assert sent_sizes == [transfers.CHUNK_BYTES]


def test_disk_quota_rejects_only_large_bodies(application, monkeypatch):
    size = transfers.QUOTA_EXEMPT_BYTES
    monkeypatch.setattr(transfers, "MAX_SPOOLED_BYTES", 2 * size)

    async def send_during_stalled_upload():
        stalled_task = asyncio.create_task(send_request(application, [bytes(2 * size)], 3 * size))
        while not transfers.RequestBody.total_size:
            await asyncio.sleep(0)
        statuses = [
            await send_request(application, [bytes(body_size)], body_size)
            for body_size in (size + 1, size)
        ]
        stalled_task.cancel()
        await asyncio.wait([stalled_task])
        return [*statuses, await send_request(application, [bytes(size + 1)], size + 1)]

    assert asyncio.run(send_during_stalled_upload()) == [503, 200, 200]


def test_request_over_queue_limit_is_rejected(application):
    application.pending_count = gateway.MAX_PENDING_REQUESTS
    assert asyncio.run(send_request(application, [b"x"], 1)) == 503


def test_wsgi_entry_point_rejects_incomplete_body(new_site):
    output = new_site.run_python(CREATE_STUDENT_SCRIPT + WSGI_REQUESTS)
    assert output.splitlines()[1:] == ["400 0", "411 0", "200 1"]
