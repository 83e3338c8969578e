from argparse import ArgumentParser
from typing import Any

from challenge.cli.base import HintwiseCommand
from challenge.courses.queries import get_course_by_slug, get_student_by_external_id
lazy from challenge.privacy.queries.export import export_student_json


class Command(HintwiseCommand):
    help = "Prints everything that a course holds about one student, as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--course", required=True, metavar="SLUG")
        parser.add_argument("--student", required=True, metavar="ID")

    def handle(self, course: str, student: str, **options: Any) -> None:
        enrolment = get_student_by_external_id(get_course_by_slug(course), student)
        self.stdout.write(export_student_json(enrolment))
