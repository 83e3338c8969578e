"""Private PostgreSQL and Redis servers on free loopback ports, from Debian's packages.

`python -m tests.services COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to them.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg
import redis

# PostgreSQL does not run as root.
UNPRIVILEGED_ACCOUNT = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}


class ProgramNotInstalledError(Exception):
    pass


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout_seconds=300):
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, (
            f"condition={condition!r} was still false after timeout_seconds={timeout_seconds}"
        )
        time.sleep(0.05)
    return result


@dataclass
class Server:
    url: str
    command: list[str]
    crash_signal: signal.Signals
    options: dict

    def start(self):
        output_options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, **output_options, **self.options)
        wait_until(self.is_responding)

    def crash(self):
        """Kill the server without a graceful shutdown."""
        self.process.send_signal(self.crash_signal)
        self.process.wait()

    def is_responding(self):
        assert self.process.poll() is None, (
            f"{self.command[0]} exited with status {self.process.returncode}"
        )
        with suppress(redis.RedisError, psycopg.OperationalError):
            if self.url.startswith("redis"):
                return redis.Redis.from_url(self.url).ping()
            psycopg.connect(self.url).close()
            return True
        return False


@contextmanager
def run_postgresql():
    bin_directory = _find_executable("initdb").resolve().parent
    port, password = find_free_port(), secrets.token_hex()
    with tempfile.TemporaryDirectory(prefix="hintwise-postgresql-") as directory:
        if UNPRIVILEGED_ACCOUNT:
            shutil.chown(directory, **UNPRIVILEGED_ACCOUNT)
        Path(directory, "password").write_text(password)
        options = {"cwd": directory, **UNPRIVILEGED_ACCOUNT}
        initdb_options = (
            "-D data -U postgres -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        )
        subprocess.run(
            [bin_directory / "initdb", *initdb_options.split()],
            check=True,
            stdout=subprocess.DEVNULL,
            **options,
        )
        # -F skips fsync, which matters only if the host crashes, not the server process.
        postgres_options = f"-D data -h 127.0.0.1 -p {port} -k {directory} -N 200 -F"
        url = f"postgres://postgres:{password}@127.0.0.1:{port}/postgres"
        command = [bin_directory / "postgres", *postgres_options.split()]
        yield from _run_server(Server(url, command, signal.SIGQUIT, options))


@contextmanager
def run_redis():
    port, password = find_free_port(), secrets.token_hex()
    with tempfile.TemporaryDirectory(prefix="hintwise-redis-") as directory:
        command = [_find_executable("redis-server"), "--bind", "127.0.0.1", "--port", str(port)]
        command += ["--save", "", "--requirepass", password]
        url = f"redis://:{password}@127.0.0.1:{port}/0"
        yield from _run_server(Server(url, command, signal.SIGKILL, {"cwd": directory}))


def build_service_environment(database=None, broker=None):
    servers = {"DATABASE_URL": database, "REDIS_URL": broker}
    return {name: server.url for name, server in servers.items() if server}


def _run_server(server):
    try:
        server.start()
        yield server
    finally:
        server.crash()


def _find_executable(name):
    path = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default="")
    if not path:
        raise ProgramNotInstalledError(
            f"needs {name}: install Debian's postgresql and redis-server"
        )
    return Path(path)


if __name__ == "__main__":
    with run_postgresql() as database, run_redis() as broker:
        status = subprocess.call(
            sys.argv[1:], env=os.environ | build_service_environment(database, broker)
        )
    sys.exit(status)
