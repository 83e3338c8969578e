"""The fork server: maintains idle confined children, and reports each one's exit status.

A child receives its job directly from the judge. The server never reads a program, an input or a
file name, so no child inherits memory that contains another submission's data.
"""

import _socket
import gc
import marshal
import os
import select
import sys

from . import child, confinement, kernel, scratch, statelessness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

IDLE_CHILD_COUNT = 2
BACKGROUND_NICENESS = 5
"""Gives a program a quarter of a core that it shares with one process of niceness 0."""


def run_server() -> None:
    settings = marshal.loads(sys.stdin.buffer.read())
    control_fd, judge_pidfd, job_fd = (
        _move_to_lowest_fd(settings[name]) for name in ("control", "judge", "jobs")
    )
    job_socket = _socket.socket(fileno=os.dup2(job_fd, child.JOB_SOCKET_FD))
    control_socket = _socket.socket(fileno=control_fd)
    scratch_directory = settings["scratch_directory"]
    pids_by_pidfd: dict[int, int] = {}
    try:
        child_confinement = _configure_server(settings)
        run_job = child.prepare_child_runner(scratch_directory)
        gc.collect()
        gc.freeze()
        directory_fd_bytes = os.open(scratch_directory, os.O_RDONLY).to_bytes(4, sys.byteorder)
        control_socket.sendmsg(
            [b"ready"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, directory_fd_bytes)]
        )
        while True:
            while len(pids_by_pidfd) < IDLE_CHILD_COUNT:
                if (pid := os.fork()) == 0:
                    try:
                        child_confinement.confine_process()
                        run_job(job_socket)
                    except BaseException as error:
                        os.write(2, f"{error}\n".encode())
                    finally:
                        os._exit(1)
                pids_by_pidfd[kernel.pidfd_open(pid)] = pid
            # The judge never writes to `control_fd`, so it is readable only after it is closed.
            ready_fds, _, _ = select.select([control_fd, judge_pidfd, *pids_by_pidfd], [], [])
            if not pids_by_pidfd.keys() >= set(ready_fds):
                break
            for pidfd in ready_fds:
                pid, status, usage = os.wait4(pids_by_pidfd.pop(pidfd), 0)
                control_socket.send(b"%d %d %f" % (pid, status, usage.ru_utime + usage.ru_stime))
                os.close(pidfd)
    finally:
        for pid in pids_by_pidfd.values():
            os.kill(pid, confinement.SIGKILL)
            os.waitpid(pid, 0)
        if not settings["uses_bubblewrap"]:
            scratch.empty_directory(scratch_directory)
            os.rmdir(scratch_directory)
    os._exit(0)


def _move_to_lowest_fd(fd: int) -> int:
    """Move `fd` to the lowest free descriptor, and return that descriptor.

    select() requires low descriptors, and a child closes only the low range.
    """
    lowest_fd = os.dup(fd)
    os.close(fd)
    return lowest_fd


def _configure_server(settings: dict[str, Any]) -> confinement.Confinement:
    scratch_directory = settings["scratch_directory"]
    os.chdir(scratch_directory)
    os.environ.clear()
    os.environ.update(HOME=scratch_directory, TMPDIR=scratch_directory, TZ="UTC")
    if settings["is_background"]:
        # SCHED_BATCH never preempts on wakeup. Unlike SCHED_IDLE, it keeps a useful CPU weight.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        os.nice(max(BACKGROUND_NICENESS - os.nice(0), 0))
    sys.path.pop()
    for module_name in statelessness.STATELESS_MODULES:
        __import__(module_name)
    confinement.drop_privileges()
    ruleset_fd = None
    if abi_version := settings["landlock"]:
        ruleset_fd = confinement.create_landlock_ruleset(
            abi_version, settings["readable_paths"], settings["stdlib_directory"], scratch_directory
        )
    return confinement.Confinement(settings["seccomp"], ruleset_fd)
