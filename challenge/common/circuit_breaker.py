"""Stops an unresponsive server from delaying every request."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

COOLDOWN_FACTOR = 10
MAX_COOLDOWN_SECONDS = 30


@dataclass
class CircuitBreaker:
    """Opens after a failure for `COOLDOWN_FACTOR` times the failed call's duration."""

    open_until: float = 0

    @property
    def is_open(self) -> bool:
        return time.monotonic() < self.open_until

    @contextmanager
    def record_failures(self) -> Iterator[None]:
        start_time = time.monotonic()
        try:
            yield
        except Exception:
            now = time.monotonic()
            self.open_until = now + min((now - start_time) * COOLDOWN_FACTOR, MAX_COOLDOWN_SECONDS)
            raise
