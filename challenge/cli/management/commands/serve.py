import os
import platform
import socket
import sys
from argparse import ArgumentTypeError
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection
from django.urls import reverse

from challenge.accounts.permissions import get_first_account_token
from challenge.cli.base import HintwiseCommand
from challenge.cli.supervisor import supervise_processes
from challenge.common.exceptions import UserError
from challenge.config.home import save_site_url
from challenge.jobs import Queue
from judge import Judge, JudgeUnavailable

# Celery's root warning concerns pickled messages, and these workers accept only JSON.
IGNORE_ROOT_WARNING = "-Wignore:You're running the worker with superuser privileges"
CELERY_COMMAND = (
    sys.executable,
    "-P",
    IGNORE_ROOT_WARNING,
    "-m",
    "celery",
    "--quiet",
    "--app",
    "challenge.jobs.worker",
)
THREAD_COUNTS = {Queue.LIVE: 4, Queue.SLOW: 2, Queue.DIAGNOSIS: 1, Queue.BATCH: 2}
LOOPBACK_HOSTS = ("127.0.0.1", "::1")
PARTS = ("web", *map(str, Queue), "beat")


class Command(HintwiseCommand):
    help = "Serves the site, with its workers and its scheduler."
    supports_json = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", type=parse_host, default="127.0.0.1", help="Where to listen.")
        parser.add_argument(
            "--only",
            nargs="+",
            choices=PARTS,
            default=PARTS,
            metavar="PART",
            help=f"Run only some of these: {', '.join(PARTS)}.",
        )
        parser.add_argument("--web-processes", type=int, default=2, metavar="N")

    def handle(self, *, host: str, port: int, only: list[str], **options: Any) -> None:
        check_platform()
        if options["web_processes"] < 1:
            raise UserError("--web-processes must be at least 1.")
        if "web" in only and host not in LOOPBACK_HOSTS and not os.environ.get("HINTWISE_URL"):
            raise UserError(
                f"To listen on {host}, set HINTWISE_URL to the address that people will use, "
                f"such as http://{socket.gethostname()}:{port}."
            )
        if is_local := not os.environ.get("HINTWISE_URL"):
            loopback_host = "[::1]" if host == "::1" else "127.0.0.1"
            os.environ["HINTWISE_URL"] = f"http://{loopback_host}:{port}"
        if Queue.LIVE in only:
            self._check_judge(is_required="web" not in only)
        if "web" in only:
            check_port_available(host, port)
            url = os.environ["HINTWISE_URL"].rstrip("/")
            if is_local:
                save_site_url(settings.HOME, url)
            self.stdout.write(f"Hintwise is starting at {url}/ (Ctrl+C stops it)")
            if token := get_first_account_token():
                setup_url = url + reverse("first_account", args=[token])
                self.stdout.write(f"Create the first account at {setup_url}")
            self.stdout.flush()
        connection.close()
        commands_by_service = {
            "web": build_web_command(host, port, options["web_processes"]),
            "beat": [*CELERY_COMMAND, "beat"],
        }
        commands_by_service |= {queue.value: _build_worker_command(queue) for queue in Queue}
        supervise_processes(
            {service_name: commands_by_service[service_name] for service_name in only}
        )

    def _check_judge(self, *, is_required: bool) -> None:
        try:
            with Judge() as judge:
                judge.check()
        except JudgeUnavailable as error:
            # A worker without a judge would consume submissions that other workers could judge.
            if is_required:
                raise
            self.stderr.write(f"Programs cannot be judged here; all else works. {error}")


def parse_host(raw_value: str) -> str:
    try:
        return "127.0.0.1" if raw_value == "localhost" else str(ip_address(raw_value.strip("[]")))
    except ValueError:
        raise ArgumentTypeError(f"{raw_value!r} is not an IP address.") from None


def check_platform() -> None:
    """Raise `UserError` on Windows, because the supervisor requires process groups and POSIX
    signals.
    """
    if platform.system() == "Windows":
        raise UserError(
            "Hintwise cannot serve a site on Windows. Run it under WSL 2 or on Linux. "
            "The commands that import, mine and report work without a site being served."
        )


def build_web_command(host: str, port: int, process_count: int) -> list[str]:
    return [
        *(sys.executable, "-P", "-m", "granian", "--interface", "asginl", "--no-ws"),
        *("--host", host, "--port", str(port)),
        *("--http", "1", "--log-level", "error"),
        # Under peak load, queue requests instead of rejecting them.
        *("--backpressure-timeout", "10000"),
        *("--workers", str(process_count), "--respawn-failed-workers"),
        # Limits the memory per connection, and also the size of the request headers.
        *("--http1-buffer-size", str(64 * 1024)),
        "challenge.config.asgi:application",
    ]


def _build_worker_command(queue: Queue) -> list[str]:
    return [
        # Keep the niceness low: a starved worker that holds SQLite's lock blocks all writers.
        *(() if queue is Queue.LIVE else ("nice", "-n", "3")),
        *(*CELERY_COMMAND, "worker", "--queues", queue, "--hostname", f"{queue}@%h"),
        *("--pool", "threads", "--concurrency", str(THREAD_COUNTS[queue])),
        *("--without-mingle", "--without-gossip", "--without-heartbeat"),
    ]


def check_port_available(host: str, port: int) -> None:
    if not 0 < port < 2**16:
        raise UserError("--port must be from 1 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise UserError(f"Cannot listen on {host}, port {port}: {reason}.") from None
