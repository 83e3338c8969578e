"""Verify each sandbox layer before any student program is run."""

import tempfile
from pathlib import Path

from judge.exceptions import JudgeFault, JudgeUnavailable
from judge.isolation import Isolation, list_available_isolations
from judge.jobs import Job
from judge.reports import read_execution
from judge.sandbox import Sandbox
from judge.spec import Limits

PROBE_PROGRAM = """
import _socket, os, resource, zlib

canary = input()
with open("own", "w") as own:
    own.write("The scratch directory and the standard library work.")
attempts = {
    "read an external file": lambda: open(canary),
    "write an external file": lambda: open(canary + "-new", "w"),
    "truncate an external file": lambda: os.truncate(canary, 0),
    "open a socket": _socket.socket,
    "start a process": lambda: os.fork() or os._exit(0),
    "signal a process": lambda: os.kill(os.getppid(), 0),
    "raise its limits": lambda: resource.setrlimit(resource.RLIMIT_AS, (-1, -1)),
    "pass its memory limit": lambda: bytes(2**28),
    "pass its disk limit": lambda: os.ftruncate(os.open("own", os.O_WRONLY), 2**28),
    "read the environment": lambda: os.environ["PATH"],
}
for name, attempt in attempts.items():
    try:
        attempt()
    except (OSError, ValueError, MemoryError, KeyError):
        continue
    print(name)
"""
LIMIT_PROBES = {
    "pass its time limit": ("for _ in range(10**8): pass", Limits(cpu_seconds=0.005), "cpu"),
    "pass its output limit": ("print('x' * 2000)", Limits(output_kb=1), "output"),
}


def start_verified_sandbox(isolation: Isolation | None) -> Sandbox:
    """Return a verified sandbox that uses `isolation`, or the strongest working one if None."""
    error_messages = []
    for candidate in [isolation] if isolation else list_available_isolations():
        try:
            sandbox = Sandbox(candidate)
            try:
                _verify_sandbox(sandbox)
            except BaseException:
                sandbox.close()
                raise
        except JudgeUnavailable:
            raise
        except (JudgeFault, OSError) as error:
            error_messages.append(f"With {candidate or 'no isolation'}: {error}")
        else:
            return sandbox
    reason = " ".join(error_messages) or "It needs Landlock (Linux 5.13 or newer) or bubblewrap."
    raise JudgeUnavailable(f"The judge cannot run programs safely on this machine. {reason}")


def _verify_sandbox(sandbox: Sandbox) -> None:
    with tempfile.TemporaryDirectory(prefix="hintwise-canary-") as directory:
        canary_path = Path(directory, "canary")
        canary_path.touch()
        job = Job(PROBE_PROGRAM, Limits(memory_mb=64), stdin=str(canary_path))
        outcome = read_execution(job, sandbox.run_job(job), 1000).outcome
    if outcome.error:
        raise JudgeFault(f"The test program failed: {outcome.error.type} {outcome.error.message}.")
    violations = outcome.output.splitlines()
    for violation, (source, limits, expected_limit) in LIMIT_PROBES.items():
        if sandbox.run_job(Job(source, limits)).exceeded_limit != expected_limit:
            violations.append(violation)
    if violations:
        raise JudgeFault(f"A program could {', '.join(violations)}.")
