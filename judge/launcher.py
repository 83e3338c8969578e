"""Start a fork server and register its cleanup."""

import marshal
import os
import select
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from judge.exceptions import JudgeFault
from judge.isolation import (
    ENVIRONMENT,
    SANDBOX_SCRATCH_DIRECTORY,
    Isolation,
    build_server_command,
    get_stdlib_directory,
    list_readable_paths,
)
from judge.memory_files import create_memory_file, read_memory_file
from judge.runtime import kernel, scratch
from judge.syscalls import compile_filter

START_TIMEOUT_SECONDS = 120
BACKGROUND_SESSION_NICENESS = 10
"""Higher than the process's own, because the whole site competes as a single session."""


@dataclass(frozen=True)
class Server:
    pid: int
    control_socket: socket.socket
    """Receives each child's pid, exit status and CPU time."""
    job_socket: socket.socket
    """Shared by the idle children. The first to read a job runs it."""
    log_fd: int
    scratch_directory: str


def launch_server(isolation: Isolation, cleanup: ExitStack) -> Server:
    enter_context = cleanup.enter_context
    # Run a niced process's programs at a still lower priority. The process itself may hold locks.
    is_background = os.nice(0) > 0
    uses_bubblewrap, abi_version = bool(isolation.bubblewrap), isolation.landlock
    seccomp_filter = compile_filter(allow_truncate=uses_bubblewrap or abi_version >= 3)
    scratch_directory = (
        str(SANDBOX_SCRATCH_DIRECTORY)
        if uses_bubblewrap
        else tempfile.mkdtemp(prefix="hintwise-judge-")
    )
    if not uses_bubblewrap:
        cleanup.callback(_remove_scratch_directory, scratch_directory)
    control_socket, server_control_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
    job_socket, server_job_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
    enter_context(control_socket)
    # SO_PASSCRED reports the pid, in this namespace, of the child that received a job.
    enter_context(job_socket).setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
    log_fd = create_memory_file(b"")
    cleanup.callback(os.close, log_fd)
    with (
        server_control_socket,
        server_job_socket,
        os.fdopen(kernel.pidfd_open(os.getpid()), "rb", 0) as judge_pidfd,
    ):
        inherited_fds = {
            "control": server_control_socket.fileno(),
            "jobs": server_job_socket.fileno(),
            "judge": judge_pidfd.fileno(),
        }
        settings = {
            **inherited_fds,
            "scratch_directory": scratch_directory,
            "uses_bubblewrap": uses_bubblewrap,
            "is_background": is_background,
            "seccomp": seccomp_filter,
            "landlock": abi_version,
            "readable_paths": list_readable_paths(isolation),
            "stdlib_directory": str(get_stdlib_directory()),
        }
        with os.fdopen(create_memory_file(marshal.dumps(settings)), "rb", 0) as stdin:
            process = subprocess.Popen(
                build_server_command(isolation),
                stdin=stdin,
                stdout=log_fd,
                stderr=log_fd,
                pass_fds=list(inherited_fds.values()),
                env=ENVIRONMENT,
                cwd="/",
                # The server must survive a signal to the judge's process group to clean up.
                start_new_session=True,
            )
    cleanup.callback(_stop_server, process, control_socket)
    if is_background:
        # With autogroup scheduling, CPU time is allocated by the session's niceness.
        with suppress(OSError):
            Path(f"/proc/{process.pid}/autogroup").write_text(str(BACKGROUND_SESSION_NICENESS))
    directory_fds: list[int] = []
    if wait_until_readable(START_TIMEOUT_SECONDS, control_socket):
        _, directory_fds, _, _ = socket.recv_fds(control_socket, 16, 1, socket.MSG_CMSG_CLOEXEC)
    if not directory_fds:
        raise build_judge_error("The sandbox did not start", log_fd)
    cleanup.callback(os.close, directory_fds[0])
    return Server(
        process.pid, control_socket, job_socket, log_fd, f"/proc/self/fd/{directory_fds[0]}"
    )


def wait_until_readable(timeout_seconds: float, *sockets: socket.socket) -> list[int]:
    """Wait up to `timeout_seconds`, and return the descriptors of the readable `sockets`."""
    poller = select.poll()
    for connection in sockets:
        poller.register(connection, select.POLLIN)
    return [fd for fd, _ in poller.poll(timeout_seconds * 1000)]


def build_judge_error(message: str, log_fd: int) -> JudgeFault:
    last_log_line = (
        read_memory_file(log_fd, 10_000).decode(errors="replace").strip().rpartition("\n")[2]
    )
    return JudgeFault(f"{message}: {last_log_line}" if last_log_line else f"{message}.")


def _stop_server(process: subprocess.Popen[bytes], control_socket: socket.socket) -> None:
    control_socket.shutdown(socket.SHUT_RDWR)
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _remove_scratch_directory(directory: str) -> None:
    """Remove `directory` if the server was killed before removing it."""
    with suppress(FileNotFoundError):
        scratch.empty_directory(directory)
        Path(directory).rmdir()
