from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from challenge.cli.base import HintwiseCommand
from challenge.operations.backups import create_backup


class Command(HintwiseCommand):
    help = "Writes the whole site to one file. It is safe to run while the site is serving."
    supports_json = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", help="A new file, or a directory for a timestamped file.")

    def handle(self, *, path: str, **options: Any) -> None:
        backup_path = Path(path)
        if path.endswith("/") or backup_path.is_dir():
            backup_path /= f"hintwise-{timezone.now():%Y-%m-%dT%H%M%SZ}.zip"
        with self.show_progress("Backing up") as report_progress:
            manifest = create_backup(backup_path, report_progress)
        row_count = sum(table.rows for table in manifest.tables)
        self.stdout.write(f"Backed up {row_count:,} rows to {backup_path}.")
