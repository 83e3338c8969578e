import os
import socket
import subprocess
import sys

import pytest

from judge import Judge, JudgeUnavailable, Spec
from judge.isolation import Isolation, get_stdlib_directory


@pytest.fixture
def external_file(tmp_path):
    path = tmp_path / "secret"
    path.write_text("the answers")
    return path


@pytest.mark.parametrize(
    "statement",
    [
        "print(open(path).read())",
        "print(os.listdir(os.path.dirname(path)))",
        "open(path, 'w')",
        "open(path + '-new', 'w')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.open(path, os.O_ACCMODE | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine'); print(open('mine').read())",
        "os.chmod(path, 0o777); os.utime(path, (0, 0)); open(path)",
    ],
)
def test_external_file_cannot_be_read_or_modified(run_program, external_file, statement):
    original_stat = external_file.stat()
    outcome = run_program(f"import os\npath = input()\n{statement}", str(external_file))

    assert outcome.error.type in ("PermissionError", "FileNotFoundError", "OSError")
    assert outcome.output == ""
    assert external_file.stat() == original_stat
    assert list(external_file.parent.iterdir()) == [external_file]


def test_installed_packages_are_inaccessible(run_program):
    assert run_program("import django").error.type == "ModuleNotFoundError"
    for package_file in [
        pytest.__file__,
        *list(get_stdlib_directory().glob("*-packages/*/*.py"))[:1],
    ]:
        assert run_program("open(input())", str(package_file)).kind == "runtime-error"


def test_environment_is_not_inherited(isolation, isolated_judge, monkeypatch):
    monkeypatch.setenv("SECRET_KEY", "swordfish")
    source = "import os; print(dict(os.environ)); print(open(f'/proc/{input()}/environ').read())"
    with Judge(isolation=isolation) as judge:
        outcome = judge.run(source, Spec(), str(os.getpid()))

    assert "TMPDIR" in outcome.output
    assert "swordfish" not in outcome.output
    assert outcome.kind == "runtime-error"


def test_program_inherits_only_stream_and_report_descriptors(run_program):
    source = """
import os
for number in range(2000):
    try:
        os.fstat(number)
        print(number)
    except OSError:
        pass
"""
    assert run_program(source).output.split() == ["0", "1", "2", "3"]


def test_loopback_connection_is_denied(run_program):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = "import socket; socket.socket().connect(('127.0.0.1', int(input())))"
        assert run_program(source, str(listener.getsockname()[1])).error.type == "PermissionError"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "statement",
    [
        "os.fork()",
        "os.execv(os.__file__, ['python'])",
        "os.posix_spawn(os.__file__, ['python'], {})",
        "import _socket; _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_DGRAM)",
        "from runtime.kernel import memfd_create; memfd_create(b'more room')",
    ],
)
def test_process_creation_and_unlisted_syscalls_are_denied(run_program, statement):
    assert run_program(f"import os\n{statement}").error.type == "PermissionError"


def test_other_process_cannot_be_signalled_or_limited(run_program):
    with subprocess.Popen(
        [sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE
    ) as other_process:
        for statement in (
            "os.kill(pid, 15)",
            "fcntl.fcntl(0, fcntl.F_SETOWN, pid)",
            "resource.prlimit(pid, resource.RLIMIT_CPU, (0, 0))",
        ):
            source = f"import fcntl, os, resource\npid = int(input())\n{statement}"
            assert run_program(source, str(other_process.pid)).error.type == "PermissionError"
        other_process.communicate(b"\n")
    assert other_process.returncode == 0


def test_scratch_directory_is_emptied_between_programs(run_program):
    source = """
import os
open("note", "w").write("hidden input")
os.mkdir("closed", 0)
for _ in range(1100):
    os.mkdir("d")
    os.chdir("d")
"""
    assert run_program(source).kind in ("passed", "output-limit")
    assert run_program("import os; print(os.listdir())").output == "[]\n"


@pytest.mark.parametrize(
    "source",
    [
        "while True: pass",
        "import time; time.sleep(60)",
        "import os; os.read(os.pipe()[0], 1)",
        "import signal; signal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass",
        "while True:\n try:\n  while True: pass\n except BaseException: pass",
    ],
)
def test_time_limit_is_enforced(run_program, source):
    assert run_program(source, cpu_seconds=0.03).kind == "time-limit"


@pytest.mark.parametrize(
    "source",
    [
        "bytearray(10**9)",
        "rows = []\nwhile True: rows.append([0] * 10)",
        "import mmap, time\nblocks = [mmap.mmap(-1, 4096) for _ in range(9)]\ntime.sleep(9)",
        """
import _thread, time
_thread.stack_size(2**16)
for _ in range(100):
    _thread.start_new_thread(time.sleep, (9,))
time.sleep(9)
""",
    ],
)
def test_memory_limit_is_enforced(run_program, source):
    assert run_program(source, memory_mb=16).kind == "memory-limit"


FILE_LOOP_PREFIX = (
    "import ctypes, os, time\nkept = []\nfor n in range(6):\n f = open(str(n), 'w+b', 0)\n"
)


@pytest.mark.parametrize(
    "source",
    [
        "while True: print('again')",
        "import os\nwhile True: os.write(2, b'again' * 100)",
        "open('big', 'wb').write(bytes(10**7))",
        FILE_LOOP_PREFIX + " f.write(bytes(500_000))",
        FILE_LOOP_PREFIX
        + " f.write(bytes(500_000)); os.remove(str(n)); kept.append(f)\ntime.sleep(9)",
        FILE_LOOP_PREFIX
        + " f.write(bytes(500_000)); os.remove(str(n))\n"
        + " ctypes.CDLL(None).mmap(None, 4096, 1, 1, f.fileno(), None)\ntime.sleep(9)",
        "for n in range(2100): open(str(n), 'w').close()",
    ],
    ids=["stdout", "stderr", "one file", "files", "deleted", "mapped", "empty files"],
)
def test_total_output_and_disk_limits_are_enforced(run_program, source):
    assert run_program(source, output_kb=16, disk_mb=1).kind == "output-limit"


def test_self_test_rejects_sandbox_without_filesystem_isolation():
    with pytest.raises(
        JudgeUnavailable, match="could read an external file, write an external file"
    ):
        Judge(isolation=Isolation(None, 0)).check()


def test_failing_bubblewrap_falls_back_to_landlock(tmp_path, monkeypatch):
    failing_executable = tmp_path / "bwrap"
    failing_executable.write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1")
    failing_executable.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with Judge() as judge:
        assert judge.check().startswith("seccomp, Landlock")

    monkeypatch.setattr("judge.isolation.get_landlock_abi", lambda: 0)
    with pytest.raises(JudgeUnavailable, match="bwrap: No permissions"):
        Judge().check()
