"""One thread per process renews every lease that the process holds."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

from django.db import Error, connection

INTERVAL_SECONDS = 2.0
_start_times: dict[Callable[[], object], float] = {}


@contextmanager
def send_heartbeats(renew_lease: Callable[[], object]) -> Iterator[None]:
    """Call `renew_lease` every `INTERVAL_SECONDS`, once the block has lasted that long."""
    _start_heartbeat_thread()
    _start_times[renew_lease] = time.monotonic()
    try:
        yield
    finally:
        del _start_times[renew_lease]


@cache
def _start_heartbeat_thread() -> None:
    threading.Thread(target=_run_heartbeat_loop, daemon=True).start()


def _run_heartbeat_loop() -> None:
    while True:
        time.sleep(INTERVAL_SECONDS)
        for renew_lease, started_at in _start_times.copy().items():
            if time.monotonic() - started_at > INTERVAL_SECONDS:
                with suppress(Error):
                    renew_lease()
        connection.close()
