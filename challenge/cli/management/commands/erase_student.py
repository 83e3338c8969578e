from argparse import ArgumentParser
from typing import Any

from challenge.cli.base import HintwiseCommand
from challenge.common.exceptions import UserError
from challenge.courses.queries import get_course_by_slug, get_student_by_external_id
lazy from challenge.privacy.actions.erasure import SCRUB_PENDING_MESSAGE, erase_student


class Command(HintwiseCommand):
    help = "Erases one student from a course, its snapshots and its reports, for good."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--course", required=True, metavar="SLUG")
        parser.add_argument("--student", required=True, metavar="ID")
        parser.add_argument("--yes", action="store_true", help="Confirm: it cannot be undone.")

    def handle(self, course: str, student: str, yes: bool, json: bool, **options: Any) -> None:
        enrolment = get_student_by_external_id(get_course_by_slug(course), student)
        submission_count = enrolment.submissions.count()
        if not yes:
            raise UserError(
                f"This would erase {enrolment} for good, with all their submissions "
                f"({submission_count:,}). Add --yes to go ahead."
            )
        if not erase_student(enrolment, force_vacuum=True):
            self.stderr.write(SCRUB_PENDING_MESSAGE)
        if json:
            self.print_json({"erased": student, "submissions": submission_count})
        else:
            self.stdout.write(f"Erased {student}. Backups made before now still hold their data.")
