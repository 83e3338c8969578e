"""Anonymous memory files, which carry all data into and out of the sandbox."""

import os

from judge.runtime.kernel import memfd_create


def create_memory_file(content: bytes) -> int:
    fd = memfd_create(b"judge")
    if content:
        os.pwrite(fd, content, 0)
    return fd


def read_memory_file(fd: int, max_bytes: int) -> bytes:
    return os.pread(fd, min(os.fstat(fd).st_size, max_bytes), 0)
