"""Timing that tolerates steps of the wall clock."""

import math
import time
from dataclasses import dataclass

from django.utils import timezone

MIN_STEP_SECONDS = 1.0


@dataclass
class IntervalTimer:
    """A timer that is due initially, and then `interval_seconds` after each restart."""

    interval_seconds: float
    restarted_at: float = -math.inf

    def get_remaining_seconds(self) -> float:
        return max(self.restarted_at + self.interval_seconds - time.monotonic(), 0.0)

    def restart_timer_if_due(self) -> bool:
        if is_due := not self.get_remaining_seconds():
            self.restarted_at = time.monotonic()
        return is_due


class ClockMonitor:
    """Detects wall clock steps against the monotonic clock, including resumption from suspend."""

    def __init__(self) -> None:
        self._offset_seconds = _get_clock_offset()
        self._stepped_at = -math.inf

    def get_seconds_since_step(self) -> float:
        """Return the monotonic time since a step was last observed, or infinity if none was."""
        offset_seconds = _get_clock_offset()
        if abs(offset_seconds - self._offset_seconds) > MIN_STEP_SECONDS:
            self._stepped_at = time.monotonic()
        self._offset_seconds = offset_seconds
        return time.monotonic() - self._stepped_at


def _get_clock_offset() -> float:
    return timezone.now().timestamp() - time.monotonic()
