import os
import select
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from judge import Judge, JudgeUnavailable, Limits, Spec
from judge.runtime.kernel import pidfd_open

ROOT = Path(__file__).parents[2]


def list_descendant_pids(pid):
    pids = []
    for children_path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            for child_pid in map(int, children_path.read_text().split()):
                pids += [child_pid, *list_descendant_pids(child_pid)]
    return pids


def start_and_list_pids(judge):
    """Start a server, and return its pid followed by its descendants' pids."""
    judge.check()
    # Read the pid from the pool, because other tests' judges are also children of this process.
    [server_pid] = [sandbox.server.pid for sandbox in judge._pool.slots.queue if sandbox]
    return [server_pid, *list_descendant_pids(server_pid)]


def start_python(source, **options):
    return subprocess.Popen([sys.executable, "-c", source], cwd=ROOT, text=True, **options)


def test_concurrent_threads_receive_their_own_results(sandbox):
    def echo_number(number):
        return sandbox.run("print(input())", Spec(), str(number)).output

    with ThreadPoolExecutor(6) as executor:
        assert list(executor.map(echo_number, range(40))) == [f"{number}\n" for number in range(40)]


@pytest.mark.parametrize("target", ["server", "waiting child"])
def test_killed_process_is_replaced(isolation, isolated_judge, target):
    with Judge(isolation=isolation) as judge:
        pids = start_and_list_pids(judge)
        server_pid = pids[bool(isolation.bubblewrap)]
        os.kill(server_pid if target == "server" else pids[-1], signal.SIGKILL)
        assert [judge.run(f"print({digit})", Spec(), "").output for digit in "123"] == [
            "1\n",
            "2\n",
            "3\n",
        ]


def test_killed_judge_leaves_no_processes_or_files(isolation, isolated_judge, tmp_path):
    source = f"""
from judge.runtime.kernel import pidfd_open
from judge import *
from judge.isolation import Isolation
judge = Judge(isolation={isolation!r})
print(judge.check(), flush=True)
judge.run("import time; open('marker', 'w'); time.sleep(60)", Spec(limits=Limits(60)), "")
"""
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with start_python(source, stdout=subprocess.PIPE, env=environment) as judge_process:
        judge_process.stdout.readline()
        while not any(
            Path(f"/proc/{pid}/cwd/marker").exists()
            for pid in list_descendant_pids(judge_process.pid)
        ):
            assert judge_process.poll() is None
            time.sleep(0.01)
        pidfds = [pidfd_open(pid) for pid in list_descendant_pids(judge_process.pid)]
        judge_process.kill()

    for pidfd in pidfds:
        assert select.select([pidfd], [], [], 30)[0]
        os.close(pidfd)
    assert list(tmp_path.iterdir()) == []


def test_close_releases_processes_and_descriptors():
    fd_count = len(list(Path("/proc/self/fd").iterdir()))
    with Judge() as judge:
        pids = start_and_list_pids(judge)

    assert not any(Path(f"/proc/{pid}").exists() for pid in pids)
    assert len(list(Path("/proc/self/fd").iterdir())) <= fd_count


def test_forked_process_starts_separate_servers():
    source = """
import os
from judge.runtime.kernel import pidfd_open
from judge import Judge, Spec
with Judge() as judge:
    judge.check()
    name = "parent" if os.fork() else "child"
    assert all(judge.run("print(input())", Spec(), name).output == name + "\\n" for _ in range(20))
if name == "parent":
    assert os.wait()[1] == 0
"""
    assert start_python(source).wait() == 0


def test_run_queue_wait_does_not_count_toward_time_limit():
    with Judge() as judge:
        pids = start_and_list_pids(judge)
        with start_python("while True: pass") as busy_process:
            try:
                for pid in (*list_descendant_pids(pids[0]), pids[0], busy_process.pid):
                    os.sched_setaffinity(pid, {min(os.sched_getaffinity(0))})
                    if pid != busy_process.pid:
                        os.setpriority(os.PRIO_PROCESS, pid, 19)
                source = "import time\nwhile time.process_time() < 0.04: pass"
                outcome = judge.run(source, Spec(limits=Limits(cpu_seconds=0.06)), "")
            finally:
                busy_process.kill()
    assert outcome.kind == "passed"


def test_non_linux_platform_raises_judge_unavailable(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(JudgeUnavailable, match="needs Linux"):
        Judge().check()


def test_import_does_not_load_linux_only_modules():
    source = "import judge, sys; assert not {'ctypes', 'fcntl', 'pyseccomp'} & set(sys.modules)"
    assert start_python(source).wait() == 0
