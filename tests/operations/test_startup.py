"""Checks which modules each command imports. `./run benchmark startup` measures the times."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.urls import reverse

import challenge
from challenge.courses.content import links

EXAMPLE_DIRECTORY = Path(challenge.__file__).parent / "courses" / "example"
QUESTION_DIRECTORY = EXAMPLE_DIRECTORY / "questions" / "leg-count"
STATISTICS_MODULES = {"pandas", "scipy", "sklearn", "mlxtend"}
SERVER_MODULES = {"celery", "rest_framework", "pygments", "challenge.web.urls"}


@pytest.fixture(scope="module")
def list_imported_modules(tmp_path_factory):
    home_directory = tmp_path_factory.mktemp("light")
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DATABASE_URL", "REDIS_URL")
    }

    def list_modules(*arguments):
        result = subprocess.run(
            [sys.executable, "-v", "-m", *arguments],
            env=environment | {"HINTWISE_HOME": str(home_directory)},
            capture_output=True,
            text=True,
            check=True,
        )
        return set(re.findall(r"^import '([\w.]+)'", result.stderr, re.MULTILINE))

    return list_modules


def test_help_does_not_import_django(list_imported_modules):
    modules = list_imported_modules("challenge.cli.main", "help")
    assert "textwrap" in modules
    assert not modules & {"django", "numpy", *STATISTICS_MODULES}


@pytest.mark.parametrize("command", ["judge", "diagnose"])
def test_file_commands_do_not_import_models_or_numpy(list_imported_modules, command):
    modules = list_imported_modules(
        "challenge.cli.main", command, QUESTION_DIRECTORY, QUESTION_DIRECTORY / "wrong" / "types.py"
    )
    assert "judge.sandbox" in modules
    assert not modules & {"django.db.models", "numpy", *SERVER_MODULES, *STATISTICS_MODULES}


def test_hint_command_does_not_import_server_or_statistics_modules(list_imported_modules, tmp_path):
    log_path = tmp_path / "log.csv"
    log_path.write_text("student,question,passed,topics\n" + "ann,sums,0,types\n" * 9)
    list_imported_modules("challenge.cli.main", "import_log", log_path, "--course", "c")
    options = ("--course", "c", "--student", "ann", "--question", "sums")
    modules = list_imported_modules("challenge.cli.main", "hint", *options)
    assert "hints.policies" in modules
    assert not modules & {*SERVER_MODULES, *STATISTICS_MODULES}


def test_web_process_does_not_import_statistics_modules(list_imported_modules):
    modules = list_imported_modules("challenge.cli.main", "check")
    assert "challenge.api.views.hints" in modules
    assert not modules & STATISTICS_MODULES


@pytest.mark.parametrize("slug", ["leg-count", "unit 1/é?#%&+:@~"])
def test_url_builders_match_reverse(slug):
    assert links.build_question_url("c", slug) == reverse("student:question", args=["c", slug])
    assert links.build_notes_url("c", "p") == reverse("student:notes_page", args=["c", "p"])
    assert links.build_builtin_notes_url("p") == reverse("python_notes_page", args=["p"])
