"""A thread-safe pool of sandboxes, which are started and replaced on demand."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import LifoQueue

from judge.exceptions import JudgeFault, JudgeUnavailable
from judge.jobs import Job, Result

# These modules work only on Linux.
lazy from judge.isolation import Isolation
lazy from judge.sandbox import Sandbox
lazy from judge.selftest import start_verified_sandbox

Runner = Callable[[Job], Result]


class Pool:
    def __init__(self, isolation: Isolation | None) -> None:
        self.isolation = isolation
        self.owner_pid = os.getpid()
        # Larger than the core count, so that infinite loops do not block all other threads.
        self.size = 2 * (os.cpu_count() or 1)
        self.close_lock = threading.Lock()
        # Last in, first out: a second server starts only when the first is busy.
        self.slots: LifoQueue[Sandbox | None] = LifoQueue()
        for _ in range(self.size):
            self.slots.put(None)

    @contextmanager
    def acquire_runner(self) -> Iterator[Runner]:
        """Reserve a sandbox for one submission, whose cases may share a process."""
        sandbox = self.slots.get()

        def run_job(job: Job) -> Result:
            nonlocal sandbox
            if sandbox:
                try:
                    return sandbox.run_job(job)
                except JudgeFault:
                    # The server may have exited while idle, so retry once with a new one.
                    sandbox.close()
            sandbox = self._start_sandbox()
            return sandbox.run_job(job)

        try:
            yield run_job
            if sandbox:
                sandbox.terminate_child()
        except BaseException:
            if sandbox:
                sandbox.close()
            sandbox = None
            raise
        finally:
            self.slots.put(sandbox)

    def close(self) -> None:
        """Wait for running submissions to finish, and close every sandbox."""
        if self.owner_pid != os.getpid():
            return
        with self.close_lock:
            for sandbox in [self.slots.get() for _ in range(self.size)]:
                self.slots.put(None)
                if sandbox:
                    sandbox.close()

    def _start_sandbox(self) -> Sandbox:
        if sys.platform != "linux":
            raise JudgeUnavailable("Judging programs needs Linux.")
        sandbox = start_verified_sandbox(self.isolation)
        self.isolation = sandbox.isolation
        return sandbox
