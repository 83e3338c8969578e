"""Shares a worker's threads between lanes, so that no lane's backlog can starve another."""

import threading
from collections.abc import Callable

type Lane = Callable[[], Callable[[], None] | None]
"""Claims the lane's next job and returns a function that runs it, or None if the lane is empty."""


class LaneScheduler:
    """Prefers the lane with the fewest running jobs, and then the least recently served one."""

    def __init__(self, *lanes: Lane) -> None:
        self._running_counts = dict.fromkeys(lanes, 0)
        """Ordered from the least to the most recently served lane."""
        self._lock = threading.Lock()

    def run_next_job(self) -> None:
        counts = self._running_counts
        with self._lock:
            for lane in sorted(counts, key=counts.__getitem__):
                if run_job := lane():
                    counts[lane] = counts.pop(lane) + 1
                    break
            else:
                return
        try:
            run_job()
        finally:
            with self._lock:
                counts[lane] -= 1
