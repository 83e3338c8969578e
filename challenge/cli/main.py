"""Entry point: Django's command runner, with top-level help that lists Hintwise's commands."""

import ast
import atexit
import gc
import io
import os
import signal
import sys
import textwrap
from importlib import import_module
from pathlib import Path
lazy from importlib.metadata import version

lazy import django
lazy from django.core.management import execute_from_command_line

from challenge.cli.management import commands
lazy from challenge.cli.database import migrate_if_needed
lazy from challenge.common.exceptions import UserError

HELP_FOOTER = """
Start with `hintwise demo`. `hintwise COMMAND --help` gives a command's options.
Django's own commands work too: `hintwise help --commands` lists them all."""

COMMANDS_WITHOUT_MODELS = {"check_course", "diagnose", "judge"}
"""Commands that only read files. Skipping `django.setup()` shortens their startup."""


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "challenge.config.settings"
    # Imports and large logs allocate many objects but few cycles, so run the GC less often.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Raise KeyboardInterrupt on SIGTERM, so that backup, import and mining run their cleanup.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        match sys.argv[1:]:
            case [] | ["help" | "--help" | "-h"]:
                _print_help()
            case ["version" | "--version"]:
                print(f"Hintwise {version('hintwise')}")
            case [name, *_] if name in COMMANDS_WITHOUT_MODELS:
                command = import_module(f"{commands.__name__}.{name}").Command()
                command.run_from_argv(["hintwise", *sys.argv[1:]])
            case ["createsuperuser", *_]:
                sys.exit("Use `hintwise add_teacher USERNAME --admin`.")
            case arguments:
                if arguments[0] == "changepassword" or arguments == ["migrate"]:
                    _prepare_database()
                execute_from_command_line(["hintwise", *arguments])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _prepare_database() -> None:
    """Migrate the database before a Django command, as `HintwiseCommand.execute` does."""
    django.setup()
    try:
        migrate_if_needed()
    except UserError as error:
        sys.exit(str(error))


def _print_help() -> None:
    lines = ["Usage: hintwise COMMAND [OPTIONS]\n"]
    for path in sorted(Path(commands.__path__[0]).glob("[a-z]*.py")):
        name_prefix, summary = f"  {path.stem:16}", _read_command_help(path)
        lines += textwrap.wrap(
            summary, 80, initial_indent=name_prefix, subsequent_indent=" " * len(name_prefix)
        )
    sys.stdout.write("\n".join([*lines, HELP_FOOTER, ""]))


def _read_command_help(path: Path) -> str:
    """Parse `help` from the source at `path`. Importing every command would load all libraries."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Assign(targets=[ast.Name("help")], value=ast.Constant(str(summary))):
                return summary
    raise ValueError(f"{path.name} must assign a string literal to `help`.")


if __name__ == "__main__":
    main()
