"""The client of one fork server, which runs one program at a time."""

import marshal
import os
import signal
import socket
import struct
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from judge.exceptions import JudgeFault
from judge.isolation import Isolation
from judge.jobs import MAX_REPORT_BYTES, ExceededLimit, Job, Result
from judge.launcher import (
    START_TIMEOUT_SECONDS,
    build_judge_error,
    launch_server,
    wait_until_readable,
)
from judge.memory_files import create_memory_file, read_memory_file
from judge.resource_monitor import (
    POLL_INTERVAL_SECONDS,
    SLEEP_SECONDS_PER_CPU_SECOND,
    ResourceMonitor,
    get_cpu_seconds,
    is_disk_limit_exceeded,
    is_output_limit_exceeded,
)
from judge.runtime import scratch

CREDENTIALS_STRUCT = struct.Struct("3i")
MAX_REUSE_CPU_SECONDS = 0.05
"""A child that exceeds this CPU time may have a fragmented heap, so it is not reused."""


@dataclass
class Child:
    """The process that received a job. It is reused for later cases of a stateless program."""

    first_job: Job
    judge_socket: socket.socket
    """Private to this child. Receives its ready messages and sends it later jobs."""
    child_socket: socket.socket
    """Kept open, so that `judge_socket` is readable only on a ready message and never on EOF."""
    pid: int = 0
    namespace_pid: bytes = b""
    cpu_seconds: float = 0.0
    """The CPU time of the child's earlier cases."""


class Sandbox:
    def __init__(self, isolation: Isolation) -> None:
        self.isolation = isolation
        self._child: Child | None = None
        with ExitStack() as cleanup:
            self.server = launch_server(isolation, cleanup)
            cleanup.callback(self._release_child)
            self._cleanup = cleanup.pop_all()

    def close(self) -> None:
        self._cleanup.close()

    def run_job(self, job: Job) -> Result:
        """Run `job`. After any exception, the caller must close this sandbox."""
        fds: list[int] = []
        try:
            if self._child and not job.has_same_program(self._child.first_job):
                self.terminate_child()
            for content in (job.stdin.encode(errors="replace"), b"", b"", b"", _serialize_job(job)):
                fds.append(create_memory_file(content))
            return self._wait_for_result(job, self._dispatch_job(job, fds), *fds[1:4])
        except OSError as error:
            raise JudgeFault(f"The sandbox failed: {error}") from error
        finally:
            for fd in fds:
                os.close(fd)

    def terminate_child(self) -> None:
        """Kill the idle reusable child, if any. Call this between submissions."""
        if self._child:
            with suppress(ProcessLookupError):
                os.kill(self._child.pid, signal.SIGKILL)
            self._wait_for_exit(self._child)
            scratch.empty_directory(self.server.scratch_directory)

    def _dispatch_job(self, job: Job, fds: list[int]) -> Child:
        if self._child:
            with suppress(OSError):
                socket.send_fds(self._child.judge_socket, [b"j"], fds)
                return self._child
            self.terminate_child()
        self._child = child = Child(job, *socket.socketpair(type=socket.SOCK_SEQPACKET))
        # A child that reports ready but never reads must not block the judge.
        child.judge_socket.setblocking(False)
        socket.send_fds(self.server.job_socket, [b"j"], [*fds, child.child_socket.fileno()])
        return child

    def _wait_for_result(self, job: Job, child: Child, *fds: int) -> Result:
        stdout_fd, stderr_fd, report_fd = fds
        limits, output_fds, directory = (
            job.limits,
            (stdout_fd, stderr_fd),
            self.server.scratch_directory,
        )
        sockets = (self.server.control_socket, child.judge_socket)
        exceeded_limit: ExceededLimit | None = None
        sleep_seconds = 0.0
        ready_fds = wait_until_readable(min(POLL_INTERVAL_SECONDS, limits.cpu_seconds), *sockets)
        self._receive_child_pid(child)
        if not ready_fds:
            monitor = ResourceMonitor(child.pid, limits, directory, output_fds, child.cpu_seconds)
            while not (ready_fds := wait_until_readable(monitor.get_poll_interval(), *sockets)):
                monitor.poll_process()
            exceeded_limit, sleep_seconds = monitor.exceeded_limit, monitor.sleep_seconds

        exit_code, total_cpu_seconds = 0, None
        if self.server.control_socket.fileno() not in ready_fds:
            child.judge_socket.recv(1)
            total_cpu_seconds = get_cpu_seconds(child.pid)
        if total_cpu_seconds is None:
            exit_code, total_cpu_seconds = self._wait_for_exit(child)
        case_cpu_seconds, child.cpu_seconds = (
            total_cpu_seconds - child.cpu_seconds,
            total_cpu_seconds,
        )

        if is_output_limit_exceeded(output_fds, limits):
            exceeded_limit = "output"
        elif case_cpu_seconds > limits.cpu_seconds:
            exceeded_limit = exceeded_limit or "cpu"
        if exit_code == -signal.SIGKILL and not exceeded_limit:
            raise self._build_error(f"Process {child.pid} received an external SIGKILL")
        has_files = bool(os.listdir(directory))  # noqa: PTH208
        if has_files and is_disk_limit_exceeded(directory, limits):
            exceeded_limit = exceeded_limit or "disk"
        if (
            exceeded_limit
            or has_files
            or total_cpu_seconds > MAX_REUSE_CPU_SECONDS
            or not job.has_next_case
        ):
            self.terminate_child()
        if has_files:
            scratch.empty_directory(directory)
        return Result(
            stdout=read_memory_file(stdout_fd, limits.output_kb * 1024),
            stderr=read_memory_file(stderr_fd, limits.output_kb * 1024),
            report=read_memory_file(report_fd, MAX_REPORT_BYTES),
            is_rejected=self._is_program_rejected(),
            exit_code=exit_code,
            exceeded_limit=exceeded_limit,
            used_seconds=case_cpu_seconds + sleep_seconds / SLEEP_SECONDS_PER_CPU_SECOND,
        )

    def _receive_child_pid(self, child: Child) -> None:
        if child.pid:
            return
        wait_until_readable(
            START_TIMEOUT_SECONDS, self.server.job_socket, self.server.control_socket
        )
        buffer_size = socket.CMSG_SPACE(CREDENTIALS_STRUCT.size)
        child.namespace_pid, ancillary_data, _, _ = self.server.job_socket.recvmsg(
            64, buffer_size, socket.MSG_DONTWAIT
        )
        if not child.namespace_pid:
            raise self._build_error("The sandbox stopped")
        child.pid = CREDENTIALS_STRUCT.unpack(ancillary_data[0][2])[0]

    def _wait_for_exit(self, child: Child) -> tuple[int, float]:
        """Return the child's exit code and total CPU seconds."""
        exit_fields = self.server.control_socket.recv(64).split()
        self._release_child()
        if not exit_fields or exit_fields[0] != child.namespace_pid:
            raise self._build_error("The sandbox stopped")
        return os.waitstatus_to_exitcode(int(exit_fields[1])), float(exit_fields[2])

    def _release_child(self) -> None:
        if self._child:
            self._child.judge_socket.close()
            self._child.child_socket.close()
            self._child = None

    def _is_program_rejected(self) -> bool:
        try:
            return bool(self.server.job_socket.recv(64, socket.MSG_DONTWAIT))
        except BlockingIOError:
            return False

    def _build_error(self, message: str) -> JudgeFault:
        return build_judge_error(message, self.server.log_fd)


def _serialize_job(job: Job) -> bytes:
    limits = job.limits
    return marshal.dumps(
        {
            "source": job.source,
            "prelude": job.prelude,
            "call": job.call,
            "has_next_case": job.has_next_case,
            "forbidden": tuple(job.forbidden),
            "cpu_seconds": limits.cpu_seconds,
            "memory_bytes": limits.memory_mb * 2**20,
            # The output and the report are files too.
            "file_bytes": max(limits.disk_mb * 2**20, limits.output_kb * 2048, MAX_REPORT_BYTES),
        }
    )
