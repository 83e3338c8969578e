"""Poll a running program to enforce the limits that the kernel cannot."""

import os
import signal
import stat
import time
from contextlib import suppress
from pathlib import Path

from judge.exceptions import JudgeFault
from judge.jobs import ExceededLimit
from judge.runtime.terminal import MAX_ECHO_BYTES
from judge.spec import Limits

POLL_INTERVAL_SECONDS = 0.01
MAX_POLL_INTERVAL_SECONDS = 0.03
SLEEP_SECONDS_PER_CPU_SECOND = 2.5
GRACE_SECONDS = 0.02
"""The time between SIGXCPU and SIGKILL, in which the program reports its stack."""
MAX_THREADS = 64
MAX_FILES = 2000
MAX_SHARED_MAPPINGS = 2
"""A mmap.mmap(-1, size) block stays allocated while one page is mapped, bypassing RLIMIT_AS."""


class ResourceMonitor:
    """Counts CPU time and sleep time, but not time spent in the run queue."""

    def __init__(
        self,
        pid: int,
        limits: Limits,
        scratch_directory: str,
        output_fds: tuple[int, int],
        initial_cpu_seconds: float,
    ) -> None:
        self.pid, self.limits, self.scratch_directory, self.output_fds = (
            pid,
            limits,
            scratch_directory,
            output_fds,
        )
        self.initial_cpu_seconds = initial_cpu_seconds
        self.exceeded_limit: ExceededLimit | None = None
        self.cpu_seconds = self.sleep_seconds = self.kill_threshold_seconds = 0.0
        self.is_starved = False
        self.polled_at = time.monotonic()
        self.deadline = self.polled_at + 120 + 100 * limits.cpu_seconds

    def get_poll_interval(self) -> float:
        """Return the seconds until the next poll."""
        if self.is_starved:
            return MAX_POLL_INTERVAL_SECONDS
        return min(POLL_INTERVAL_SECONDS, max(self.limits.cpu_seconds - self.cpu_seconds, 0.002))

    def poll_process(self) -> None:
        if time.monotonic() > self.deadline:
            raise JudgeFault(
                f"Process {self.pid} exceeded its wall-clock deadline under system load."
            )
        # The process may exit at any time, which removes its /proc entry.
        with suppress(OSError):
            thread_paths = list(Path(f"/proc/{self.pid}/task").iterdir())
            if not thread_paths:
                return
            previous_used_seconds = self.cpu_seconds + self.sleep_seconds
            self._measure_time(thread_paths)
            # Skip the expensive checks if the process has neither run nor slept.
            self.is_starved = self.cpu_seconds + self.sleep_seconds == previous_used_seconds
            if self.is_starved:
                return
            if self.exceeded_limit is None:
                self.exceeded_limit = self._find_exceeded_limit(thread_paths)
                if self.exceeded_limit:
                    self.kill_threshold_seconds = (
                        self.cpu_seconds + self.sleep_seconds + GRACE_SECONDS
                    )
                    os.kill(self.pid, signal.SIGXCPU)
            elif self.cpu_seconds + self.sleep_seconds > self.kill_threshold_seconds:
                os.kill(self.pid, signal.SIGKILL)

    def _measure_time(self, thread_paths: list[Path]) -> None:
        if (total_cpu_seconds := get_cpu_seconds(self.pid)) is not None:
            self.cpu_seconds = total_cpu_seconds - self.initial_cpu_seconds
        previous_poll_time, self.polled_at = self.polled_at, time.monotonic()
        if not any(map(_is_runnable, thread_paths)):
            # Cap the interval, because the state during a delayed poll is unknown.
            self.sleep_seconds += min(
                self.polled_at - previous_poll_time, MAX_POLL_INTERVAL_SECONDS
            )

    def _find_exceeded_limit(self, thread_paths: list[Path]) -> ExceededLimit | None:
        if self.cpu_seconds > self.limits.cpu_seconds:
            return "cpu"
        if self.sleep_seconds > self.limits.cpu_seconds * SLEEP_SECONDS_PER_CPU_SECOND:
            return "waiting"
        if len(thread_paths) > MAX_THREADS:
            return "threads"
        if is_output_limit_exceeded(self.output_fds, self.limits):
            return "output"
        if is_disk_limit_exceeded(self.scratch_directory, self.limits, thread_paths[-1]):
            return "disk"
        mapped_names = [name for _, _, name in _find_deleted_mappings(thread_paths[-1])]
        if mapped_names.count(b"/dev/zero") > MAX_SHARED_MAPPINGS:
            return "memory"
        return None


def get_cpu_seconds(pid: int) -> float | None:
    """Return the CPU time of process `pid`, or None if it no longer exists."""
    with suppress(OSError):
        # The clock id that clock_getcpuclockid() gives for a process.
        return time.clock_gettime(~pid << 3 | 2)
    return None


def is_output_limit_exceeded(output_fds: tuple[int, int], limits: Limits) -> bool:
    stdout_size, stderr_size = (os.fstat(fd).st_size for fd in output_fds)
    return max(stdout_size, stderr_size - MAX_ECHO_BYTES) > limits.output_kb * 1024


def is_disk_limit_exceeded(
    scratch_directory: str, limits: Limits, thread_path: Path | None = None
) -> bool:
    """Return whether the files in `scratch_directory` exceed `limits.disk_mb` or `MAX_FILES`.

    Include deleted files that `thread_path` has open or mapped.
    """
    max_bytes = limits.disk_mb * 2**20
    sizes_by_inode: dict[int, int] = {}
    directories, entry_count = [scratch_directory], 0
    while directories:
        try:
            with os.scandir(directories.pop()) as entries:
                for entry in entries:
                    if (entry_count := entry_count + 1) > MAX_FILES:
                        return True
                    with suppress(FileNotFoundError):
                        if entry.is_dir(follow_symlinks=False):
                            directories.append(entry.path)
                        else:
                            sizes_by_inode[entry.inode()] = entry.stat(
                                follow_symlinks=False
                            ).st_size
        except FileNotFoundError, NotADirectoryError:
            continue
        except OSError:
            # An unreadable or too deeply nested directory may have any size.
            return True
    if thread_path:
        device = Path(scratch_directory).stat().st_dev
        for fd_path in (thread_path / "fd").iterdir():
            with suppress(FileNotFoundError):
                file_stat = fd_path.stat()
                if (
                    file_stat.st_dev == device
                    and stat.S_ISREG(file_stat.st_mode)
                    and not file_stat.st_nlink
                ):
                    sizes_by_inode[file_stat.st_ino] = file_stat.st_size
        for inode, mapped_device, _ in _find_deleted_mappings(thread_path):
            if mapped_device == device:
                # The size of a deleted mapped file is unreadable, so assume `max_bytes`.
                sizes_by_inode.setdefault(inode, max_bytes)
    return sum(sizes_by_inode.values()) > max_bytes


def _find_deleted_mappings(thread_path: Path) -> set[tuple[int, int, bytes]]:
    """Return the (inode, device, path) of each deleted file that `thread_path` has mapped."""
    mappings = set()
    for line in (thread_path / "maps").read_bytes().splitlines():
        if line.endswith(b"(deleted)"):
            _, _, _, device, inode, name, *_ = line.split()
            major, minor = device.split(b":")
            mappings.add((int(inode), os.makedev(int(major, 16), int(minor, 16)), name))
    return mappings


def _is_runnable(thread_path: Path) -> bool:
    try:
        state = (thread_path / "stat").read_bytes().rpartition(b") ")[2][:1]
    except OSError:
        return False
    return state in (b"R", b"D")
