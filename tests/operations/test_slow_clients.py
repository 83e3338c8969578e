"""Tests `serve` with loopback clients that stop sending or reading."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPConnection

import psutil
import pytest

from challenge.operations import gateway, transfers
from tests import services
from tests.operations.sites import CSRF_TOKEN, ROOT, Site, find_part_process
from tests.server import is_listening
from tests.services import find_free_port, wait_until

SETUP_SCRIPT = """
from challenge.tokens.actions import create_token
from tests.fixtures import *
course = Course.objects.create(slug="python", title="Python")
create_question(course, "double")
session = create_signed_in_client(create_enrolment(course, "student")).cookies["sessionid"].value
print(session, create_token(course, "Tests"))
"""
QUESTION_PATH = "/c/python/q/double/"
FORM_CONTENT_TYPE = "application/x-www-form-urlencoded"
MULTIPART_CONTENT_TYPE = "multipart/form-data; boundary=x"
MEGABYTE = 2**20


@dataclass
class RunningSite:
    site: Site
    server: psutil.Popen
    session: str
    token: str

    def open_request(self, request_line, headers=None, body=b""):
        """Send `request_line`, `headers` and `body`, and return the open client socket."""
        headers = {
            "Host": f"127.0.0.1:{self.site.port}",
            "Cookie": f"sessionid={self.session}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
            "Authorization": f"Bearer {self.token}",
            "Content-Type": FORM_CONTENT_TYPE,
        } | (headers or {})
        lines = [
            f"{request_line} HTTP/1.1",
            *(f"{name}: {value}" for name, value in headers.items()),
        ]
        client_socket = socket.socket()
        client_socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client_socket.settimeout(60)
        client_socket.connect(("127.0.0.1", self.site.port))
        client_socket.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        return client_socket

    def get_question_page(self):
        return self.site.send_request(QUESTION_PATH, session=self.session).text

    def get_api_status(self, path):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.site.send_request(f"/api/v1/{path}", headers=headers).status

    def get_resident_bytes(self):
        return sum(
            child.memory_info().rss for child in find_part_process(self.server, "web").children()
        )


@pytest.fixture(
    scope="module", params=["SQLite", pytest.param("PostgreSQL and Redis", marks=pytest.mark.slow)]
)
def running_site(request, tmp_path_factory):
    with ExitStack() as stack:
        service_runners = (
            () if request.param == "SQLite" else (services.run_postgresql, services.run_redis)
        )
        try:
            servers = [stack.enter_context(run_service()) for run_service in service_runners]
        except services.ProgramNotInstalledError as error:
            pytest.skip(str(error))
        site = Site(
            tmp_path_factory.mktemp("slow-clients") / "home",
            services.build_service_environment(*servers),
        )
        session_key, token = site.run_python(SETUP_SCRIPT).split()
        # 1024 is the default soft limit on open files in systemd and most shells.
        launcher = ("prlimit", "--nofile=1024:")
        server = stack.enter_context(site.run_server("web", launcher=launcher))
        yield RunningSite(site, server, session_key, token)
        assert site.log_path.read_text() == ""


@contextmanager
def run_caddy(running_site, directory):
    if not shutil.which("caddy"):
        pytest.skip("needs caddy: install Debian's package")
    port = find_free_port()
    config = (ROOT / "deploy" / "Caddyfile").read_text()
    for original_text, replacement in {
        "\n{\n": "\n{\nadmin off\nauto_https off\n",
        "\nhintwise.example.org {": f"\nhttp://127.0.0.1:{port} {{\nbind 127.0.0.1",
        "127.0.0.1:8000": f"127.0.0.1:{running_site.site.port}",
    }.items():
        assert config.count(original_text) == 1
        config = config.replace(original_text, replacement)
    (directory / "Caddyfile").write_text(config)
    environment = {"PATH": os.environ["PATH"], "HOME": str(directory)}
    options = {"cwd": directory, "env": environment, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["caddy", "run", "--config", "Caddyfile"], **options) as caddy_process:
        try:
            wait_until(lambda: is_listening(port) or caddy_process.poll())
            assert caddy_process.poll() is None
            yield replace(running_site, site=replace(running_site.site, port=port))
        finally:
            caddy_process.kill()


@pytest.fixture(params=["direct", pytest.param("behind Caddy", marks=pytest.mark.slow)])
def target_site(request, running_site, tmp_path):
    if request.param == "direct":
        yield running_site
    else:
        with run_caddy(running_site, tmp_path) as proxied_site:
            yield proxied_site


def assert_responsive(running_site):
    assert running_site.site.send_request("/healthz").status == 200
    body = b"{}"
    headers = {"Content-Type": "application/json", "Content-Length": len(body)}
    with running_site.open_request("PUT /api/v1/students/newcomer", headers, body) as client_socket:
        assert client_socket.recv(12) == b"HTTP/1.1 200"
    assert "Double" in running_site.get_question_page()


def disconnect_client(client_socket):
    """Shut down the write side of `client_socket`, then read until EOF."""
    with client_socket:
        client_socket.shutdown(socket.SHUT_WR)
        while client_socket.recv(MEGABYTE):
            pass


def test_truncated_body_changes_nothing(running_site):
    form_body = b"code=print(1)%0Aprint('truncated_program')%0Aprint(3)"
    multipart_body = (
        b'--x\r\nContent-Disposition: form-data; name="code"\r\n\r\ntruncated_program\r\n--x--'
    )
    for action in ("submit", "draft", "run"):
        for content_type, body in (
            (FORM_CONTENT_TYPE, form_body),
            (MULTIPART_CONTENT_TYPE, multipart_body),
        ):
            headers = {"Content-Type": content_type, "Content-Length": len(body) + 10}
            disconnect_client(
                running_site.open_request(f"POST {QUESTION_PATH}-/{action}/", headers, body)
            )

    json_headers = {"Content-Type": "application/json", "Content-Length": 2}
    with running_site.open_request(
        "PUT /api/v1/students/kept", json_headers, b"{}"
    ) as client_socket:
        assert client_socket.recv(12) == b"HTTP/1.1 200"
    for headers, body in (
        (json_headers | {"Content-Length": 3}, b"{}"),
        (json_headers | {"Content-Length": 100 * MEGABYTE}, b"{}"),
        ({"Transfer-Encoding": "chunked"}, b"2\r\n{}\r\n"),
    ):
        disconnect_client(
            running_site.open_request("PUT /api/v1/students/truncated", headers, body)
        )
        disconnect_client(running_site.open_request("DELETE /api/v1/students/kept", headers, body))

    assert_responsive(running_site)
    assert "truncated_program" not in running_site.get_question_page()
    assert running_site.get_api_status("students/truncated") == 404
    assert running_site.get_api_status("students/kept") == 200
    chunked_headers = {"Transfer-Encoding": "chunked"}
    with running_site.open_request(
        "DELETE /api/v1/students/kept", chunked_headers, b"0\r\n\r\n"
    ) as client_socket:
        assert client_socket.recv(12) == b"HTTP/1.1 204"


def test_site_responds_during_hundreds_of_incomplete_requests(target_site):
    assert_responsive(target_site)
    resident_bytes = target_site.get_resident_bytes()
    small_request = {"Content-Length": 1000}, b"code="
    large_request = (
        {"Content-Type": MULTIPART_CONTENT_TYPE, "Content-Length": 60 * MEGABYTE},
        bytes(MEGABYTE),
    )
    with ExitStack() as stack:
        for headers, body in [small_request, large_request] * 350:
            stack.enter_context(target_site.open_request("POST /sign-in/", headers, body))
        assert_responsive(target_site)
        assert target_site.get_resident_bytes() - resident_bytes < 175 * MEGABYTE


def test_site_responds_during_hundreds_of_unread_responses(target_site):
    path = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
    response_size = len(target_site.site.send_request(path).text)
    assert response_size > MEGABYTE
    resident_bytes = target_site.get_resident_bytes()
    with ExitStack() as stack:
        client_sockets = [
            stack.enter_context(target_site.open_request(f"GET {path}")) for _ in range(200)
        ]
        assert {client_socket.recv(12) for client_socket in client_sockets} == {b"HTTP/1.1 200"}
        assert_responsive(target_site)
        assert target_site.get_resident_bytes() - resident_bytes < 200 * response_size / 2


def test_connection_is_reused_across_requests_with_bodies(running_site):
    connection = HTTPConnection("127.0.0.1", running_site.site.port)
    client_ports = set()
    for size in (10, MEGABYTE, 10):
        connection.request("POST", "/healthz", bytes(size))
        with connection.getresponse() as response:
            assert (response.status, response.read()) == (405, b"")
        client_ports.add(connection.sock.getsockname()[1])
    connection.close()
    assert len(client_ports) == 1


def test_non_ascii_cookie_does_not_invalidate_session(running_site):
    cookies = {"Cookie": f"name=Zoë; sessionid={running_site.session}"}
    with running_site.open_request(f"GET {QUESTION_PATH}", cookies) as client_socket:
        assert client_socket.recv(12) == b"HTTP/1.1 200"


@pytest.mark.slow
def test_stalled_body_times_out_and_database_connections_persist(running_site):
    def send_request_burst():
        client_sockets = [running_site.open_request(f"GET {QUESTION_PATH}") for _ in range(20)]
        for client_socket in client_sockets:
            with client_socket:
                assert client_socket.recv(12) == b"HTTP/1.1 200"

    def list_database_handles():
        [worker] = [
            process
            for process in find_part_process(running_site.server, "web").children()
            if process.num_threads() > 1
        ]
        database_url = running_site.site.settings.get("DATABASE_URL", "")
        sockets = [connection for connection in worker.net_connections() if connection.raddr]
        handles = [
            connection.laddr
            for connection in sockets
            if f":{connection.raddr.port}/" in database_url
        ]
        return handles + [
            open_file.fd for open_file in worker.open_files() if open_file.path.endswith(".sqlite3")
        ]

    send_request_burst()
    handles = list_database_handles()
    assert len(handles) == gateway.THREAD_COUNT
    with running_site.open_request(
        "POST /sign-in/", {"Content-Length": 100}, b"username="
    ) as client_socket:
        client_socket.settimeout(transfers.IDLE_TIMEOUT_SECONDS * 4)
        assert client_socket.recv(12) == b"HTTP/1.1 408"
    send_request_burst()
    assert sorted(list_database_handles()) == sorted(handles)
