"""Restrictions applied to a child process before it receives a program."""

import ctypes
import os
import resource
import struct
import sys

from .kernel import check_result, libc

PID_PLACEHOLDER = 0x7ABCDEF1
"""Replaced by the child's pid in the compiled seccomp filter."""
MAX_OPEN_FILES = 64
STACK_BYTES = 64 * 2**20

# From linux/landlock.h. The system call numbers are the same on x86_64 and aarch64.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
CREATE_RULESET_VERSION = PATH_BENEATH = 1
WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(1, 6))
MAKE_DIR, MAKE_REG, MAKE_SYM, REFER, TRUNCATE = (1 << bit for bit in (7, 8, 12, 13, 14))
RIGHT_COUNTS_BY_ABI = {1: 13, 2: 14, 3: 15}
SCRATCH_RIGHTS = (
    WRITE_FILE
    | READ_FILE
    | READ_DIR
    | REMOVE_DIR
    | REMOVE_FILE
    | MAKE_DIR
    | MAKE_REG
    | MAKE_SYM
    | REFER
    | TRUNCATE
)

# From linux/prctl.h, linux/seccomp.h and linux/capability.h.
SET_PDEATHSIG, SET_SECCOMP, SET_NO_NEW_PRIVS = 1, 22, 38
MODE_FILTER = 2
SIGKILL = 9
CAPABILITY_VERSION_3 = 0x20080522


def get_landlock_abi() -> int:
    return max(
        int(libc.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), CREATE_RULESET_VERSION)), 0
    )


def create_landlock_ruleset(
    abi_version: int, readable_paths: list[str], stdlib_directory: str, scratch_directory: str
) -> int:
    handled_rights = (1 << RIGHT_COUNTS_BY_ABI[min(abi_version, max(RIGHT_COUNTS_BY_ABI))]) - 1
    attributes = struct.pack("Q", handled_rights)
    ruleset_fd = check_result(
        libc.syscall(CREATE_RULESET, attributes, ctypes.c_size_t(8), 0), "Landlock"
    )
    path_rights = [
        (path, READ_FILE | READ_DIR if os.path.isdir(path) else READ_FILE)
        for path in readable_paths
    ]
    path_rights += [(stdlib_directory, READ_DIR), (scratch_directory, SCRATCH_RIGHTS)]
    path_rights += [("/dev/null", READ_FILE | WRITE_FILE), ("/dev/urandom", READ_FILE)]
    for path, rights in path_rights:
        if os.path.exists(path):
            path_fd = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", rights & handled_rights, path_fd)
            check_result(libc.syscall(ADD_RULE, ruleset_fd, PATH_BENEATH, rule, 0), "Landlock")
            os.close(path_fd)
    return ruleset_fd


def drop_privileges() -> None:
    """Drop the capabilities of the server and its children. Root could otherwise raise rlimits."""
    check_result(libc.prctl(SET_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs")
    check_result(libc.capset(struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24)), "capset")
    _set_rlimit(resource.RLIMIT_CORE, 0)
    _set_rlimit(resource.RLIMIT_STACK, STACK_BYTES)


class Confinement:
    """Built in the server, so that each child only has to make the system calls."""

    def __init__(self, seccomp_filter: bytes, ruleset_fd: int | None) -> None:
        self.ruleset_fd = ruleset_fd
        self.server_pid = os.getpid()
        self.filter = ctypes.create_string_buffer(seccomp_filter)
        self.words = memoryview(self.filter).cast("B")[: len(seccomp_filter)].cast("I")
        self.pid_indexes = [
            index for index, word in enumerate(self.words) if word == PID_PLACEHOLDER
        ]
        header = struct.pack("HP", len(seccomp_filter) // 8, ctypes.addressof(self.filter))
        self.header = ctypes.create_string_buffer(header)

    def confine_process(self) -> None:
        check_result(libc.prctl(SET_PDEATHSIG, SIGKILL, 0, 0, 0), "pdeathsig")
        if os.getppid() != self.server_pid:
            sys.exit(f"Fork server process {self.server_pid} has exited.")
        if self.ruleset_fd is not None:
            check_result(libc.syscall(RESTRICT_SELF, self.ruleset_fd, 0), "Landlock")
        for index in self.pid_indexes:
            self.words[index] = os.getpid()
        header_address = ctypes.addressof(self.header)
        check_result(libc.prctl(SET_SECCOMP, MODE_FILTER, header_address, 0, 0), "seccomp")


def apply_limits(cpu_seconds: float, memory_bytes: int, file_bytes: int) -> None:
    # The resource monitor enforces the exact time limit. RLIMIT_CPU is a fallback.
    _set_rlimit(resource.RLIMIT_CPU, int(cpu_seconds) + 3)
    _set_rlimit(resource.RLIMIT_AS, memory_bytes)
    _set_rlimit(resource.RLIMIT_FSIZE, file_bytes)
    _set_rlimit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)


def _set_rlimit(resource_id: int, limit: int) -> None:
    _, hard_limit = resource.getrlimit(resource_id)
    if hard_limit != resource.RLIM_INFINITY:
        limit = min(limit, hard_limit)
    resource.setrlimit(resource_id, (limit, limit))
