"""The one-machine broker: a kombu transport with a directory per queue and a file per message.

kombu's own filesystem transport lets a worker take a file that is still being written, and lists
every queue's messages on each poll, so that a backlog in one queue slows the others.

The underscored methods are the abstract hooks of `kombu.transport.virtual.Channel`, which every
transport must implement. kombu's version is capped, and a test checks that they are unchanged.
"""

import time
import uuid
from collections import defaultdict, deque
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads

from challenge.jobs import Queue

LIVE_POLLING_SECONDS = 0.01
POLLING_SECONDS = 0.05


class Channel(virtual.Channel):
    def __init__(self, connection: Transport, **options: Any) -> None:
        super().__init__(connection, **options)
        self.transport = connection
        self.listings: defaultdict[str, deque[Path]] = defaultdict(deque)
        """Each queue's last listing, oldest first, so that a backlog is listed only once."""

    def basic_consume(self, queue: str, *arguments: Any, **options: Any) -> Any:
        if queue == Queue.LIVE:
            self.transport.polling_interval = LIVE_POLLING_SECONDS
        return super().basic_consume(queue, *arguments, **options)

    def list_messages(self, queue: str) -> list[Path]:
        return sorted((self.transport.directory / queue).glob("*.message"))

    def _put(self, queue: str, message: object, **options: Any) -> None:
        directory = self.transport.directory / queue
        directory.mkdir(parents=True, exist_ok=True)
        # The monotonic clock is shared by all processes, and unaffected by a wall clock step.
        temporary_path = directory / f"{time.monotonic_ns():020}-{uuid.uuid4().hex}.draft"
        temporary_path.write_text(dumps(message))
        temporary_path.rename(temporary_path.with_suffix(".message"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        listing = self.listings[queue]
        if not listing:
            listing.extend(self.list_messages(queue))
        while listing:
            path = listing.popleft()
            try:
                text = path.read_text()
                # Only one worker's unlink succeeds, and that worker owns the message.
                path.unlink()
            except FileNotFoundError:
                continue
            # A power failure can leave an empty file; `requeue_stale_jobs` resends that job.
            if text:
                return loads(text)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self.list_messages(queue))

    def _purge(self, queue: str) -> int:
        paths = self.list_messages(queue)
        for path in paths:
            path.unlink(missing_ok=True)
        return len(paths)


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "filesystem"
    polling_interval = POLLING_SECONDS

    def __init__(self, client: Any, **options: Any) -> None:
        super().__init__(client, **options)
        self.directory = Path(client.transport_options["directory"])
