"""The child process: receives one program, runs it like `python main.py`, and writes a report."""

import _signal  # type: ignore[import-not-found]
import _socket
import atexit
import builtins
import errno
import faulthandler
import gc
import io
import marshal
import mmap
import os
import site
import sys
from json import dumps
from types import CodeType, FrameType, ModuleType

from . import compilation, confinement, serialization
from .statelessness import is_stateless
from .terminal import Terminal, flush_stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

MAX_RECEIVED_FDS = 6
"""stdin, stdout, stderr, the report, the job and, with the first job, the private socket."""
REPORT_FD, JOB_SOCKET_FD, PRIVATE_SOCKET_FD = 3, 32, 33
"""All other inherited or received descriptors lie between `REPORT_FD` and `JOB_SOCKET_FD`."""
REJECTED_MESSAGE, READY_MESSAGE = b"rejected", b"o"
REUSABLE_KINDS = ("passed", "runtime-error")
INTERPRETER_BYTES = 24 * 2**20
"""The child's initial address space, which is not counted against the memory limit."""
RESERVE_BYTES = 4 * 2**20
"""Released after an error, so that a MemoryError can be serialized."""
WARMUP_ITERATIONS = 20
RUNTIME_FRAME_COUNT = 5
"""The recursion depth already used when a program starts."""

set_recursion_limit, get_recursion_limit = sys.setrecursionlimit, sys.getrecursionlimit
original_utime = os.utime


def prepare_child_runner(scratch_directory: str) -> Callable[[_socket.socket], None]:
    """Perform the setup common to all children once, and return the child's entry point."""
    site.setquit()
    site.setcopyright()
    site.sethelper()
    sys.argv = [compilation.FILENAME]
    sys.path.insert(0, scratch_directory)
    sys.setrecursionlimit = lambda limit: set_recursion_limit(limit + RUNTIME_FRAME_COUNT)
    sys.getrecursionlimit = lambda: get_recursion_limit() - RUNTIME_FRAME_COUNT
    sys.setrecursionlimit(get_recursion_limit())
    os.utime = _emulate_utime
    child = Child()
    child.warm_caches()
    # Signal masks and dispositions are inherited from the judge's thread, so reset them.
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    _signal.signal(_signal.SIGXCPU, child.handle_limit_signal)
    # Unlike a Python handler, faulthandler also runs during a C call such as sum(range(10**12)).
    faulthandler.register(_signal.SIGXCPU, REPORT_FD, all_threads=False, chain=True)
    return child.run_jobs


class Child:
    def __init__(self) -> None:
        self.terminal = Terminal()
        self.memory_reserve = _allocate_memory_reserve()
        self.prelude: CodeType | None = None
        self.is_reusable = False
        """Whether all code executed so far is stateless, so that another case may follow."""

    def warm_caches(self) -> None:
        """Populate the interpreter's caches before forking, to reduce copy-on-write page faults."""
        server_module = sys.modules["__main__"]
        job = {"prelude": "", "call": "identity([1, (2.0, 'three')])"}
        for _ in range(WARMUP_ITERATIONS):
            code = compilation.compile_program("def identity(value): return value", ("def",))
            is_stateless(code)
            dumps(self.execute_program(code, job))
            self.finalize_program()
            self.terminal.flush_streams()
        sys.modules["__main__"] = server_module

    def run_jobs(self, job_socket: _socket.socket) -> None:
        job = self.receive_job(job_socket)
        job_socket.send(b"%d" % os.getpid())
        memory_bytes = job["memory_bytes"] + INTERPRETER_BYTES + RESERVE_BYTES
        confinement.apply_limits(job["cpu_seconds"], memory_bytes, job["file_bytes"])
        try:
            code = compilation.compile_program(job["source"], job["forbidden"])
        except compilation.ProgramRejectedError as rejection:
            # The program cannot forge this message, because it has not started.
            job_socket.send(REJECTED_MESSAGE)
            self.exit_with_report({"kind": rejection.kind, "error": rejection.error})
        # Replace the job socket shared by all children with this child's private socket.
        os.dup2(PRIVATE_SOCKET_FD, JOB_SOCKET_FD)
        os.close(PRIVATE_SOCKET_FD)
        # Compiler warnings must appear in every case's transcript, so they prevent reuse.
        self.is_reusable = (
            job["has_next_case"] and not self.terminal.stream_offsets and is_stateless(code)
        )
        if not self.is_reusable:
            job_socket.close()
        recursion_limit = get_recursion_limit()
        while True:
            report = self.execute_program(code, job)
            self.finalize_program()
            if not (self.is_reusable and job["has_next_case"] and report["kind"] in REUSABLE_KINDS):
                self.exit_with_report(report)
            self.write_report(report)
            if self.memory_reserve.closed:
                self.memory_reserve = _allocate_memory_reserve()
                set_recursion_limit(recursion_limit)
            job_socket.send(READY_MESSAGE)
            job = self.receive_job(job_socket)
            self.terminal.reset_state()

    def receive_job(self, job_socket: _socket.socket) -> dict[str, Any]:
        _, [(_, _, fd_bytes)], _, _ = job_socket.recvmsg(
            1, _socket.CMSG_SPACE(MAX_RECEIVED_FDS * 4)
        )
        *stream_fds, job_fd = (fds := memoryview(fd_bytes).cast("i"))[:5]
        job: dict[str, Any] = marshal.loads(os.pread(job_fd, os.fstat(job_fd).st_size, 0))
        for target_fd, stream_fd in enumerate(stream_fds):
            os.dup2(stream_fd, target_fd)
        for socket_fd in fds[5:]:
            os.dup2(socket_fd, PRIVATE_SOCKET_FD)
        os.closerange(REPORT_FD + 1, JOB_SOCKET_FD)
        return job

    def execute_program(self, code: CodeType, job: dict[str, Any]) -> dict[str, object]:
        call = job["call"]
        # For a call case, run the program as an imported module, which skips its main guard.
        self.program = ModuleType("main" if call else "__main__")
        sys.modules["__main__"] = sys.modules[self.program.__name__] = self.program
        namespace = vars(self.program)
        namespace.update(__file__=compilation.FILENAME, __builtins__=builtins)
        try:
            if job["prelude"]:
                self.prelude = self.prelude or self.compile_source(
                    job["prelude"], "prelude.py", "exec"
                )
                exec(self.prelude, namespace)
            exec(code, namespace)
            if not call:
                return {"kind": "passed"}
            value = eval(self.compile_source(call, "<call>", "eval"), namespace)
            return {"kind": "passed", **serialization.serialize_return_value(value)}
        except BaseException as error:
            self.memory_reserve.close()
            set_recursion_limit(get_recursion_limit() + 50)
            if isinstance(error, SystemExit) and error.code in (None, 0) and not call:
                return {"kind": "passed"}
            return {
                "kind": _classify_error(error),
                "error": serialization.serialize_exception(error),
            }

    def compile_source(self, source: str, filename: str, mode: str) -> CodeType:
        code: CodeType = compile(source, filename, mode, dont_inherit=True)
        self.is_reusable = self.is_reusable and is_stateless(code)
        return code

    def finalize_program(self) -> None:
        """Emulate the observable steps of interpreter shutdown."""
        if threading := sys.modules.get("threading"):
            threading._shutdown()
        atexit._run_exitfuncs()
        for value in list(vars(self.program).values()):
            if isinstance(value, io.IOBase):
                flush_stream(value)
        sys.modules.pop("__main__", None)
        sys.modules.pop("main", None)
        del self.program
        value = None
        gc.collect()

    def handle_limit_signal(self, _signal_number: int, frame: FrameType | None) -> None:
        """Handle the SIGXCPU that the resource monitor sends when a limit is exceeded."""
        set_recursion_limit(get_recursion_limit() + 50)
        self.memory_reserve.close()
        self.exit_with_report(
            {"kind": "time-limit", "error": serialization.serialize_interrupted_frame(frame)}
        )

    def exit_with_report(self, report: dict[str, object]) -> NoReturn:
        self.write_report(report)
        os._exit(0)

    def write_report(self, report: dict[str, object]) -> None:
        self.terminal.flush_streams()
        report["stream_offsets"] = self.terminal.stream_offsets
        os.ftruncate(REPORT_FD, os.pwrite(REPORT_FD, dumps(report).encode(), 0))


def _allocate_memory_reserve() -> mmap.mmap:
    return mmap.mmap(-1, RESERVE_BYTES, mmap.MAP_PRIVATE)


def _emulate_utime(path: Any, *times: Any, **options: Any) -> None:
    """Raise if `path` is missing. seccomp makes utimensat succeed, which breaks Path.touch()."""
    os.stat(path, **{name: value for name, value in options.items() if name not in ("times", "ns")})
    original_utime(path, *times, **options)


def _classify_error(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "memory-limit"
    if isinstance(error, OSError) and error.errno in (errno.EFBIG, errno.ENOSPC):
        return "output-limit"
    return "runtime-error"
