"""An isolated site, controlled through the `hintwise` command and HTTP."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlencode

import psutil

from tests.server import HINTWISE_EXECUTABLE
from tests.services import find_free_port, wait_until

ROOT = Path(__file__).parents[2]
SITE_VARIABLES = ("DATABASE_URL", "REDIS_URL", "HINTWISE_", "DJANGO_")
CSRF_TOKEN = "a" * 32


@dataclass
class Site:
    home: Path
    settings: dict[str, str] = field(default_factory=dict)
    port: int = field(default_factory=find_free_port)
    web_process_count: int = 1

    @property
    def environment(self):
        inherited_environment = {
            name: value for name, value in os.environ.items() if not name.startswith(SITE_VARIABLES)
        }
        return inherited_environment | {"HINTWISE_HOME": str(self.home)} | self.settings

    @property
    def log_path(self):
        """The file that receives the servers' stderr."""
        return self.home.with_suffix(".log")

    def run_command(self, *arguments, **settings):
        command = [HINTWISE_EXECUTABLE, *map(str, arguments)]
        environment = self.environment | settings
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    def run_python(self, code):
        """Run `code` in a subprocess with the site's settings, and return its stdout."""
        prelude = (
            "import django, challenge.cli.database as database\n"
            "django.setup(); database.migrate_if_needed()"
        )
        environment = self.environment | {"DJANGO_SETTINGS_MODULE": "challenge.config.settings"}
        command = [sys.executable, "-c", f"{prelude}\n{code}"]
        return subprocess.check_output(command, env=environment, cwd=ROOT, text=True).strip()

    def start_server(self, *service_names, launcher=()):
        command = [
            *launcher,
            HINTWISE_EXECUTABLE,
            "serve",
            "--port",
            str(self.port),
        ]
        command += ["--web-processes", str(self.web_process_count)]
        command += ["--only", *service_names] if service_names else []
        with self.log_path.open("a") as stderr, self.home.with_suffix(".out").open("a") as stdout:
            return psutil.Popen(command, env=self.environment, stdout=stdout, stderr=stderr)

    @contextmanager
    def run_server(self, *service_names, **options):
        server = self.start_server(*service_names, **options)
        try:
            if "web" in service_names or not service_names:
                wait_until(lambda: self.send_request("/healthz").status == 200 or server.poll())
                assert server.poll() is None, self.log_path.read_text()
            yield server
        finally:
            with suppress(psutil.NoSuchProcess):
                server.terminate()
            server.wait()

    def send_request(self, path, form=None, *, session="", body=None, headers=None):
        """Send a GET to `path`, or a POST if `form` or `body` is set. Return status 0 on a
        connection error.
        """
        default_headers = {
            "Cookie": f"sessionid={session}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
            "Content-Type": "application/x-www-form-urlencoded",
        }
        body = body if form is None else urlencode(form)
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(
                "POST" if body else "GET", path, body, default_headers | (headers or {})
            )
            response = connection.getresponse()
            return Response(response.status, response.read().decode())
        except OSError, HTTPException:
            return Response(0, "")
        finally:
            connection.close()


@dataclass(frozen=True)
class Response:
    status: int
    text: str


def find_part_process(server, service_name):
    """Return the main process of `service_name` ("web", "beat" or a queue), or None."""
    argument = {"web": "granian", "beat": "beat"}.get(service_name, service_name)
    for child in server.children():
        with suppress(psutil.Error):
            if argument in child.cmdline():
                return child
    return None


def kill_processes(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
