"""Tests readiness and logging under a file size limit and on a full tmpfs."""

import json
import os
import resource
import subprocess

import psycopg
import pytest
from django.db import OperationalError

from challenge.config.logs import describe_cause
from tests.operations.test_serving import CREATE_STUDENT_SCRIPT, QUESTION_PATH

MOUNT_SMALL_HOME = """
cp -a "$HINTWISE_HOME" "$HINTWISE_HOME.copy"
mount -t tmpfs -o size=16m tmpfs "$HINTWISE_HOME"
cp -a "$HINTWISE_HOME.copy/." "$HINTWISE_HOME"
exec "$@"
"""


def list_logged_causes(site):
    entries = map(json.loads, site.log_path.read_text().splitlines())
    return {(entry["message"], entry.get("cause")) for entry in entries}


@pytest.mark.slow
def test_full_disk_fails_readiness_and_logs_cause(new_site):
    unshare_command = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare_command, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces, to mount a small file system")
    session_key = new_site.run_python(CREATE_STUDENT_SCRIPT)
    launcher = [*unshare_command, "sh", "-ec", MOUNT_SMALL_HOME, "sh"]
    with new_site.run_server("web", launcher=launcher) as server:
        assert new_site.send_request("/readyz").status == 200
        padding_path = f"/proc/{server.pid}/root{new_site.home}/filler"
        with pytest.raises(OSError, match="No space"), open(padding_path, "wb") as padding_file:  # noqa: PTH123
            padding_file.write(bytes(17 * 2**20))

        def submit_program():
            form = {"code": f"# {'x' * 50_000}"}
            return new_site.send_request(
                f"{QUESTION_PATH}-/submit/", form, session=session_key
            ).status

        readiness_response = new_site.send_request("/readyz")
        assert (readiness_response.status, readiness_response.text) == (
            503,
            '{"disk": "No space left on device"}',
        )
        assert (new_site.send_request("/healthz").status, submit_program()) == (200, 500)
        os.truncate(padding_path, 0)
        assert (new_site.send_request("/readyz").status, submit_program()) == (200, 200)
    assert list_logged_causes(new_site) >= {
        ("Not ready: the disk does not accept writes.", "ENOSPC: No space left on device"),
        ("Request failed", "SQLITE_FULL"),
    }


def test_file_size_limit_fails_readiness(client, db):
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, hard_limit))
    try:
        response = client.get("/readyz")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft_limit, hard_limit))
    assert (response.status_code, response.json()) == (503, {"disk": "File too large"})


def test_describe_cause_returns_sqlstate_without_message():
    error = OperationalError("secret")
    error.__cause__ = psycopg.errors.DiskFull("secret")
    assert describe_cause(error) == "SQLSTATE 53100: DiskFull"
