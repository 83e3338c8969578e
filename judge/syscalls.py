"""The seccomp allowlist. It is compiled once per server, and loaded by each child."""

import errno
import fcntl
import os
import signal
import socket
import termios
from contextlib import suppress

lazy import pyseccomp

from judge.exceptions import JudgeUnavailable
from judge.memory_files import create_memory_file
from judge.runtime.confinement import PID_PLACEHOLDER

ALLOWED_SYSCALLS = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    link linkat symlink symlinkat ftruncate umask
    brk mmap munmap mremap mprotect madvise msync
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait sigaltstack
    restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit setrlimit getrandom
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom recvmsg getsockname getpeername getsockopt shutdown
"""
# Landlock does not restrict a file's mode or times, and locks and syncs affect other processes.
# shutil.copy and similar functions need these calls, so they return 0 without effect.
NO_OP_SYSCALLS = "chmod fchmod fchmodat utimensat fsync fdatasync flock"
# libc and shutil fall back to an allowed system call on these errors.
REJECTED_SYSCALLS_BY_ERRNO = {
    errno.ENOSYS: "clone3 openat2 sendfile copy_file_range",
    errno.ENOTSUP: "listxattr llistxattr flistxattr",
}
# Excludes F_SETOWN, which can direct a signal to another process.
FCNTL_COMMANDS = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
    fcntl.F_GETLK,
    fcntl.F_SETLK,
    fcntl.F_SETLKW,
)
IOCTL_COMMANDS = (
    termios.TCGETS,
    termios.TIOCGWINSZ,
    termios.FIOCLEX,
    termios.FIONCLEX,
    termios.FIONBIO,
)
# Excludes SIGKILL, so that a program cannot imitate an external kill.
ALLOWED_SIGNALS = (
    0,
    signal.SIGINT,
    signal.SIGABRT,
    signal.SIGALRM,
    signal.SIGTERM,
    signal.SIGUSR1,
    signal.SIGUSR2,
    signal.SIGXCPU,
)
CLONE_FILES, CLONE_THREAD = 0x400, 0x10000


def compile_filter(*, allow_truncate: bool) -> bytes:
    """Return the seccomp filter as BPF bytecode.

    Set `allow_truncate` only if another layer confines truncate() to the scratch directory.
    """
    try:
        # The first use of `pyseccomp` loads libseccomp.
        syscall_filter = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    except (ImportError, OSError, RuntimeError) as error:
        raise JudgeUnavailable(f"The judge needs the libseccomp library: {error}") from error

    # The kernel evaluates a new filter for every system call, so a binary tree loads faster.
    with suppress(OSError):
        syscall_filter.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, 2)

    def add_rules(action: int, syscall_names: str, *conditions: object) -> None:
        for syscall_name in syscall_names.split():
            # Architectures differ: aarch64 has openat but no open.
            if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, syscall_name) >= 0:
                syscall_filter.add_rule(action, syscall_name, *conditions)

    def allow_syscalls(syscall_names: str, *conditions: object) -> None:
        add_rules(pyseccomp.ALLOW, syscall_names, *conditions)

    def match_argument(argument_index: int, value: int) -> object:
        return pyseccomp.Arg(argument_index, pyseccomp.EQ, value)

    def match_masked_argument(argument_index: int, mask: int, value: int) -> object:
        return pyseccomp.Arg(argument_index, pyseccomp.MASKED_EQ, mask, value)

    allow_syscalls(ALLOWED_SYSCALLS)
    add_rules(pyseccomp.ERRNO(0), NO_OP_SYSCALLS)
    for error_number, syscall_names in REJECTED_SYSCALLS_BY_ERRNO.items():
        add_rules(pyseccomp.ERRNO(error_number), syscall_names)
    if allow_truncate:
        allow_syscalls("truncate")
    for syscall_name, flags_index in (("open", 1), ("openat", 2)):
        # Landlock before ABI 3 lets O_TRUNC empty a file that is not opened for writing.
        allow_syscalls(
            syscall_name, match_masked_argument(flags_index, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY)
        )
        allow_syscalls(syscall_name, match_masked_argument(flags_index, os.O_ACCMODE, os.O_WRONLY))
        allow_syscalls(syscall_name, match_masked_argument(flags_index, os.O_ACCMODE, os.O_RDWR))
    for command in FCNTL_COMMANDS:
        allow_syscalls("fcntl", match_argument(1, command))
    for command in IOCTL_COMMANDS:
        allow_syscalls("ioctl", match_argument(1, command))
    for signal_number in ALLOWED_SIGNALS:
        allow_syscalls("kill", match_argument(0, PID_PLACEHOLDER), match_argument(1, signal_number))
        allow_syscalls(
            "tgkill", match_argument(0, PID_PLACEHOLDER), match_argument(2, signal_number)
        )
    allow_syscalls(
        "clone", match_masked_argument(0, CLONE_THREAD | CLONE_FILES, CLONE_THREAD | CLONE_FILES)
    )
    allow_syscalls("prlimit64", match_argument(0, 0))
    # asyncio needs a socket pair. Unlike a datagram socket, a stream can only reach its peer.
    allow_syscalls(
        "socketpair",
        match_argument(0, socket.AF_UNIX),
        match_masked_argument(1, 0xF, socket.SOCK_STREAM),
    )

    with os.fdopen(create_memory_file(b""), "w+b") as file:
        syscall_filter.export_bpf(file)
        file.seek(0)
        return file.read()
