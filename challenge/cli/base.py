"""Base command class: migrates the database, prints JSON and progress, and formats errors."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError
lazy from rich.console import Console
lazy from rich.progress import Progress

from challenge.common.decoding import DEFAULT_ENCODING
from challenge.common.exceptions import UserError
from judge import JudgeFault, JudgeUnavailable
lazy from challenge.cli.database import migrate_if_needed

DJANGO_OPTIONS = {"--version", "--verbosity", "--settings", "--pythonpath", "--traceback"}


class HintwiseCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = DJANGO_OPTIONS | {"--no-color", "--force-color"}
    needs_database = True
    supports_json = True
    reads_tables = False

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        if self.supports_json:
            parser.add_argument("--json", action="store_true", help="Print JSON and nothing else.")
        if self.reads_tables:
            parser.add_argument(
                "--encoding",
                metavar="NAME",
                help=f"The encoding of text files that are not Unicode ({DEFAULT_ENCODING}).",
            )
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.needs_database:
                migrate_if_needed()
            return super().execute(*args, **options)
        except (UserError, JudgeFault, JudgeUnavailable) as error:
            raise CommandError(error) from error
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else error
            raise CommandError(message) from error

    def print_json(self, data: object) -> None:
        """Print `data` as one line of JSON. Dataclasses are supported, and NaN becomes null."""
        self.stdout.write(msgspec.json.encode(data).decode())

    @contextmanager
    def open_console(self) -> Iterator[Console]:
        """Yield a Rich console that writes to stdout, with markup disabled."""
        console = Console(markup=False, highlight=False, emoji=False)
        with console.capture() as output_capture:
            yield console
        self.stdout.write(output_capture.get())

    @contextmanager
    def show_progress(self, label: str) -> Iterator[Callable[[int, int], None]]:
        """Yield `report_progress(completed_count, total_count)`, which updates a bar on stderr."""
        with Progress(console=Console(file=sys.stderr), redirect_stdout=False) as progress_bar:
            task_id = progress_bar.add_task(label, total=None)
            try:
                yield lambda completed_count, total_count: progress_bar.update(
                    task_id, completed=completed_count, total=total_count
                )
            except BaseException:
                progress_bar.remove_task(task_id)  # Leave only the error message on stderr.
                raise
