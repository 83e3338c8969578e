"""Runs `hintwise serve` as a subprocess, on the test database."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from django.db import connection

from tests.services import find_free_port, wait_until

HINTWISE_EXECUTABLE = str(Path(sys.executable).with_name("hintwise"))


def get_database_url():
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def run_server(*arguments):
    port = find_free_port()
    command = [HINTWISE_EXECUTABLE, "serve", "--port", str(port), *arguments]
    with subprocess.Popen(command, env=os.environ | {"DATABASE_URL": get_database_url()}) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
