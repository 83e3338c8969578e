"""libc wrappers. Portable Python builds, such as conda's, lack these two functions in `os`."""

import ctypes
import os

# The same on x86_64 and aarch64.
PIDFD_OPEN = 434
MFD_CLOEXEC = 1

libc = ctypes.CDLL(None, use_errno=True)
libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


def memfd_create(name: bytes) -> int:
    return check_result(libc.memfd_create(name, MFD_CLOEXEC), "memfd_create")


def pidfd_open(pid: int) -> int:
    return check_result(libc.syscall(PIDFD_OPEN, pid, 0), "pidfd_open")


def check_result(result: int, function_name: str) -> int:
    if result < 0:
        error_number = ctypes.get_errno()
        raise OSError(error_number, f"{function_name}: {os.strerror(error_number)}")
    return result
