from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from challenge.cli.base import HintwiseCommand
from challenge.courses.queries import get_course_by_slug
from challenge.logs.progsnap.writer import export_log


class Command(HintwiseCommand):
    help = "Writes a course's submissions and hints as a pseudonymous ProgSnap2 directory."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="A new or empty directory.")
        parser.add_argument("--course", required=True, metavar="SLUG")
        parser.add_argument(
            "--without-code",
            action="store_true",
            help="Leave out the programs, in which students may have written their names.",
        )

    def handle(self, path: Path, without_code: bool, json: bool, **options: Any) -> None:
        course = get_course_by_slug(options["course"])
        with self.show_progress("Exporting") as report_progress:
            summary = export_log(
                course, path, with_code=not without_code, report_progress=report_progress
            )
        if json:
            self.print_json(summary)
        else:
            self.stdout.write(
                f"Wrote {path}. Students: {summary.students:,}. "
                f"Submissions: {summary.submissions:,}. Hints: {summary.hints:,}."
            )
            if summary.without_consent:
                self.stdout.write(
                    f"Students left out for lack of consent: {summary.without_consent:,}."
                )
