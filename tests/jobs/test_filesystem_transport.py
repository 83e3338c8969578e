"""Tests of the transport's dependence on kombu. Run these before raising kombu's version cap."""

import inspect
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from kombu import Connection
from kombu.transport.virtual import AbstractChannel

from challenge.jobs import filesystem_transport


@pytest.fixture
def create_connection(tmp_path):
    options = {"directory": str(tmp_path)}
    return lambda: Connection(transport=filesystem_transport.Transport, transport_options=options)


def publish_messages(create_connection, queue_name, payloads):
    with create_connection() as connection:
        for payload in payloads:
            connection.Producer().publish(payload, routing_key=queue_name)


def consume_messages(create_connection, queue_name):
    payloads = []
    with (
        create_connection() as connection,
        connection.SimpleQueue(queue_name, no_ack=True) as queue,
        suppress(queue.Empty),
    ):
        while True:
            payloads.append(queue.get(timeout=0.05).payload)
    return payloads


def test_underscored_methods_match_abstract_channel_hooks():
    hook_names = [name for name in vars(filesystem_transport.Channel) if name[0] == "_" != name[1]]
    assert sorted(hook_names) == ["_get", "_purge", "_put", "_size"]
    for name in hook_names:
        expected = list(inspect.signature(getattr(AbstractChannel, name)).parameters)
        actual = list(inspect.signature(getattr(filesystem_transport.Channel, name)).parameters)
        assert actual[: len(expected)] == expected


def test_message_order_is_preserved_when_wall_clock_decreases(create_connection, monkeypatch):
    monkeypatch.setattr(time, "time_ns", itertools.count(10**18, -(10**9)).__next__)
    publish_messages(create_connection, "live", range(20))
    assert consume_messages(create_connection, "slow") == []
    assert consume_messages(create_connection, "live") == list(range(20))


def test_competing_consumers_receive_each_message_once(create_connection):
    publish_messages(create_connection, "live", range(300))
    with ThreadPoolExecutor(3) as pool:
        batches = pool.map(consume_messages, [create_connection] * 3, ["live"] * 3)
    assert sorted(itertools.chain(*batches)) == list(range(300))


def test_temporary_and_empty_files_are_skipped(create_connection, tmp_path):
    publish_messages(create_connection, "live", [1])
    (tmp_path / "live" / "0.draft").write_text('{"body"')
    (tmp_path / "live" / "0.message").touch()
    assert consume_messages(create_connection, "live") == [1]


def test_queue_supports_size_and_purge(create_connection):
    publish_messages(create_connection, "batch", range(3))
    with create_connection() as connection, connection.SimpleQueue("batch") as queue:
        assert (queue.qsize(), queue.clear(), queue.qsize()) == (3, 3, 0)


@pytest.mark.parametrize(("queue_name", "expected_seconds"), [("live", 0.01), ("batch", 0.05)])
def test_polling_interval_depends_on_queue(create_connection, queue_name, expected_seconds):
    with create_connection() as connection, connection.SimpleQueue(queue_name) as queue:
        queue.consumer.consume()
        assert connection.transport.polling_interval == expected_seconds
