"""Runs the commands in docs/operating.md against temporary PostgreSQL and Redis servers."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.operations.sites import ROOT
from tests.server import HINTWISE_EXECUTABLE

GUIDE = (ROOT / "docs" / "operating.md").read_text()
# Strip `sudo -u postgres` from the guide's commands. The PG* variables authenticate instead.
PRELUDE = 'set -e\nsudo() { "${@:3}"; }\n'


@pytest.mark.slow
def test_guide_commands_serve_back_up_and_restore(
    new_site, tmp_path, sandbox, postgresql, redis_server
):
    database_url = urlsplit(postgresql.url)
    replacements = {
        "127.0.0.1:5432": f"127.0.0.1:{database_url.port}",
        "redis://127.0.0.1:6379/0": redis_server.url,
        "8000": str(new_site.port),
    }
    script = "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL))
    assert all(original_text in script for original_text in replacements)
    script = re.sub(
        "|".join(map(re.escape, replacements)), lambda match: replacements[match[0]], script
    )
    environment = new_site.environment | {
        "HOME": str(tmp_path),
        "PATH": f"{Path(HINTWISE_EXECUTABLE).parent}:{os.environ['PATH']}",
        "PGHOST": database_url.hostname,
        "PGPORT": str(database_url.port),
        "PGUSER": database_url.username,
        "PGPASSWORD": database_url.password,
        "no_proxy": "127.0.0.1",
    }
    with (tmp_path / "printed").open("w") as stdout:
        options = {"cwd": ROOT, "env": environment, "stdout": stdout, "process_group": 0}
        shell_process = subprocess.Popen(["bash", "-c", PRELUDE + script], **options)
    try:
        assert shell_process.wait(timeout=400) == 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell_process.pid, signal.SIGTERM)
    output_before_restore, output_after_restore = (
        (tmp_path / "printed").read_text().split("Restored")
    )
    assert "wrong-answer" in output_before_restore
    assert "wrong-answer" in output_after_restore


def test_guide_lists_every_setting():
    source = "".join(file.read_text() for file in (ROOT / "challenge" / "config").glob("*.py"))
    variable_names = set(re.findall(r'environ\.get\("(\w+)"', source)) - {"XDG_DATA_HOME"}
    assert variable_names == set(re.findall(r"^\| `([A-Z_]+)` \|", GUIDE, re.MULTILINE))
