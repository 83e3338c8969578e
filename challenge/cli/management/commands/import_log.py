from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.core.management.base import CommandError

from challenge.cli.base import HintwiseCommand
from challenge.common.exceptions import UserError
from challenge.courses.models import Course
from challenge.logs.actions.importing import ImportSummary, import_log
from challenge.logs.reader import read_log


class Command(HintwiseCommand):
    help = "Imports a ProgSnap2 directory or an attempts CSV. A repeat adds only the new rows."
    reads_tables = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="A ProgSnap2 directory, or a CSV, TSV or xlsx.")
        parser.add_argument("--course", required=True, metavar="SLUG", help="Created if needed.")
        parser.add_argument(
            "--timezone",
            metavar="ZONE",
            help="For times that state none, such as Europe/Paris. By default the course's.",
        )

    def handle(self, path: Path, course: str, json: bool, **options: Any) -> None:
        existing_course = Course.objects.filter(slug=course).first()
        zone_name = options["timezone"] or (existing_course.timezone if existing_course else "UTC")
        if options["timezone"] and zone_name not in available_timezones():
            raise UserError(f"There is no time zone {zone_name!r}. Write it like Europe/Paris.")
        try:
            with self.show_progress("Importing") as report_progress:
                log = read_log(path, ZoneInfo(zone_name), options["encoding"])
                result = import_log(log, course, zone_name, report_progress)
        except KeyboardInterrupt:
            raise CommandError("Stopped. Nothing was imported.") from None
        if json:
            self.print_json(result)
        else:
            self.stdout.write("\n".join(_format_summary(result, course)))


def _format_summary(summary: ImportSummary, course_slug: str) -> list[str]:
    course_label = f"the new course {course_slug}" if summary.new_course else course_slug
    lines = [
        f"Submissions imported into {course_label}: {summary.imported:,}.",
        f"New students: {summary.new_students:,}. New questions: {summary.new_questions:,}.",
        *(f"Skipped {count:,}: {reason}." for reason, count in summary.skipped_because.items()),
    ]
    if summary.without_code:
        lines.append(f"Programs left out as too long or not text: {summary.without_code:,}.")
    return lines
