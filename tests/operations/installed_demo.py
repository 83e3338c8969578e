"""Smoke-tests `hintwise demo` with the executable that `.ci/installed` passes."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.services import find_free_port, wait_until

QUESTION_PATH = "/c/example/q/leg-count/"
SOLUTION_PATH = (
    Path(__file__).parents[2] / "challenge/courses/example/questions/leg-count/solution.py"
)


class HttpClient:
    """An HTTP client with cookies, which raises on an error status."""

    def __init__(self, site_url):
        self.site_url, self.cookies = site_url, HTTPCookieProcessor()
        self.opener = build_opener(self.cookies, ProxyHandler({}))

    def fetch_text(self, path, **form):
        csrf_tokens = [
            cookie.value for cookie in self.cookies.cookiejar if cookie.name == "csrftoken"
        ]
        body = urlencode(form | {"csrfmiddlewaretoken": csrf_tokens[0]}).encode() if form else None
        with self.opener.open(self.site_url + path, body, timeout=60) as response:
            return response.read().decode(errors="replace")

    def is_responding(self):
        with suppress(URLError, ConnectionError):
            return self.fetch_text("/sign-in/")
        return False

    def load_page(self, path):
        for asset_path in re.findall(r'"(/static/[^"]+)"', html := self.fetch_text(path)):
            self.fetch_text(asset_path)
        return html


def check_demo(site_url, password):
    student_client, teacher_client = HttpClient(site_url), HttpClient(site_url)
    for client, username in ((student_client, "student"), (teacher_client, "teacher")):
        wait_until(client.is_responding)
        client.fetch_text("/sign-in/", username=username, password=password)
    assert "<h2" in student_client.load_page("/notes/loops/")
    assert "/static/editor.js" in student_client.load_page(QUESTION_PATH)
    student_client.fetch_text(f"{QUESTION_PATH}-/submit/", code=SOLUTION_PATH.read_text())
    wait_until(lambda: "10 / 10" in student_client.fetch_text(QUESTION_PATH))
    for page_name in ("class", "questions", "reports", "mining", "experiments", "people"):
        assert "Sign out" in teacher_client.load_page(f"/c/example/staff/{page_name}/")
    teacher_client.load_page("/api/docs/")


def main(executable):
    port = find_free_port()
    command = [executable, "demo", "--port", str(port)]
    with tempfile.TemporaryDirectory() as empty_directory, tempfile.TemporaryFile("w+") as log:
        options = {
            "cwd": empty_directory,
            "env": {"PATH": os.defpath, "HOME": empty_directory},
            "text": True,
        }
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, **options
        ) as demo_process:
            try:
                password = re.search(r"password: (\S+)", demo_process.stdout.readline())[1]
                check_demo(f"http://127.0.0.1:{port}", password)
            finally:
                demo_process.terminate()
                log.seek(0)
                sys.stderr.write(stderr_text := log.read())
    assert len(stderr_text.splitlines()) <= 1, f"Expected at most 1 line on stderr: {stderr_text!r}"
    print("The installed demo works.")


if __name__ == "__main__":
    main(sys.argv[1])
