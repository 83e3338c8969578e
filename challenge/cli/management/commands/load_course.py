from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from challenge.cli.base import HintwiseCommand
from challenge.common.exceptions import UserError
from challenge.courses.actions.loading import EditConflictError, load_course
from challenge.courses.course_format.course import read_course_with_errors
from challenge.courses.course_format.validation import validate_solutions
from challenge.submissions.actions.course_updates import recompute_marks_on_change


class Command(HintwiseCommand):
    help = "Validates a course directory, then creates or updates the course."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, metavar="DIR")
        parser.add_argument(
            "--overwrite", action="store_true", help="Replace changes made in the browser."
        )

    def handle(self, *, path: Path, overwrite: bool, json: bool, **options: Any) -> None:
        parsed_course, errors = read_course_with_errors(path)
        if warning := validate_solutions(parsed_course.questions, earlier_errors=errors):
            self.stderr.write(warning)
        try:
            with recompute_marks_on_change(parsed_course.slug):
                result = load_course(parsed_course, overwrite=overwrite)
        except EditConflictError as error:
            recovery_message = (
                "Download the course to keep them, or add --overwrite to replace them."
            )
            raise UserError(f"{error} {recovery_message}") from error
        if json:
            summary = {
                "course": parsed_course.slug,
                "created": result.created,
                **vars(result.changes),
            }
            self.print_json(summary | {"cases_changed": result.cases_changed})
            return
        action_label = "Created" if result.created else "Updated"
        self.stdout.write(
            f"{action_label} {parsed_course.slug} ({parsed_course.title}): {result.changes}."
        )
        if result.cases_changed:
            changed_slugs = ", ".join(result.cases_changed)
            self.stdout.write(f"Cases changed in {changed_slugs}. Rejudge each from its Edit page.")
