"""Runs the commands that the docs show, on the files that the docs show."""

import re
import shlex
import shutil
from pathlib import Path
from pkgutil import iter_modules

import pytest
from django.core.management import get_commands, load_command_class

from challenge.cli.management import commands
from challenge.courses.actions import ensure_students
from challenge.courses.actions.loading import load_course
from challenge.courses.course_format import read_course
from tests.docs.pages import PAGES, ROOT, parse_tokens
from tests.nightly.sample_class import add_sample_class

SEPARATELY_TESTED_PAGES = {"docs/operating.md", "docs/api.md"}
INTERACTIVE_COMMANDS = {"serve", "demo", "changepassword"}
COMMAND_PATTERN = re.compile(r"\s*(?:\w+=\S+ )*(?:\./run|hintwise) ([a-z][^#>]*)")
PLACEHOLDERS = {
    "DIR": "example",
    "DIR/questions/NAME": "example/questions/leg-count",
    "QUESTION_DIR": "example/questions/leg-count",
    "FILE...": "example/questions/leg-count/wrong/arithmetic.py",
    "SLUG": "labs",
    "EARLIER_SLUG": "python",
    "TRAIN.csv": "attempts.csv",
    "TEST.csv": "attempts.csv",
}


def find_commands(page_path):
    code_blocks = (
        token.content
        for token in parse_tokens(page_path)
        if token.type in ("fence", "code_block", "code_inline")
    )
    matches = (COMMAND_PATTERN.match(line) for text in code_blocks for line in text.splitlines())
    return [shlex.split(re.sub(r"[][]", "", line[1])) for line in matches if line]


def create_parser(command_name):
    return load_command_class(get_commands()[command_name], command_name).create_parser(
        "hintwise", command_name
    )


def find_csv_example(page_path):
    return next(token.content for token in parse_tokens(page_path) if token.info == "csv")


@pytest.fixture
def example_workspace(course, sandbox, tmp_path, monkeypatch, run_command):
    """Create the files and courses that the documented commands refer to."""
    monkeypatch.chdir(tmp_path)
    example_directory = ROOT / "challenge" / "courses" / "example"
    shutil.copytree(example_directory / "questions" / "leg-count", "example/questions/leg-count")
    shutil.copy(example_directory / "course.toml", "example")
    ensure_students(load_course(read_course(Path("example"))).course, ["0071"])
    Path("attempts.csv").write_text(find_csv_example("docs/commands.md"))
    Path("scores.csv").write_text(find_csv_example("docs/reports.md"))
    rows = (
        f"{index % 8},{'hints' if index % 2 else 'control'},{index % 3},{index % 5}\n"
        for index in range(24)
    )
    Path("students.csv").write_text("class,arm,before,exam\n" + "".join(rows))
    run_command("import_log", "attempts.csv", "--course", "labs")
    add_sample_class(course)
    run_command("mine", "--course", course.slug)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if find_commands(page) and page not in SEPARATELY_TESTED_PAGES]
)
def test_documented_commands_succeed(page, example_workspace, run_command):
    for command_name, *arguments in find_commands(page):
        if command_name == "test":
            assert all((ROOT / path).exists() for path in arguments if "/" in path)
        elif command_name == "benchmark":
            for benchmark_name in filter(str.islower, arguments):
                assert "\ndef main(" in (ROOT / "benchmarks" / f"{benchmark_name}.py").read_text()
        elif command_name in INTERACTIVE_COMMANDS:
            create_parser(command_name).parse_args(arguments)
        else:
            assert run_command(
                command_name, *(PLACEHOLDERS.get(argument, argument) for argument in arguments)
            )


@pytest.mark.parametrize("name", [module.name for module in iter_modules(commands.__path__)])
def test_command_reference_lists_exact_options(name):
    spans = (
        token.content for token in parse_tokens("docs/commands.md") if token.type == "code_inline"
    )
    [usage] = [span for span in spans if span.startswith(f"{name} ")]
    option_pattern = re.compile(r"--[a-z-]+")

    actual_options = set(option_pattern.findall(create_parser(name).format_usage()))
    assert set(option_pattern.findall(usage)) == actual_options - {"--json"}
