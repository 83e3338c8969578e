import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from challenge.cli.base import HintwiseCommand
from challenge.operations.restore import restore_backup


class Command(HintwiseCommand):
    help = "Restores a backup into an empty site, on SQLite or PostgreSQL."
    supports_json = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="Made by `hintwise backup`.")

    def handle(self, *, file: Path, **options: Any) -> None:
        with self.show_progress("Restoring") as report_progress:
            manifest = restore_backup(file, report_progress)
        row_count = sum(table.rows for table in manifest.tables)
        self.stdout.write(f"Restored {row_count:,} rows from {file}.")
        if os.environ.get("HINTWISE_SECRET_KEY", "") not in ("", manifest.secret_key):
            self.stderr.write(
                "HINTWISE_SECRET_KEY differs from the backup's, so pseudonyms in exports will "
                f"change. To keep them, set it to the key in {settings.HOME / 'secret_key'}."
            )
