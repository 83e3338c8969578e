from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from challenge.cli.base import HintwiseCommand
from challenge.courses.actions.external_content import ensure_course
from challenge.courses.queries import get_course_by_slug
from challenge.tokens.actions import create_token


class Command(HintwiseCommand):
    help = "Prints a new API token for a course. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--course", required=True, metavar="SLUG")
        parser.add_argument("--name", default="Command line", help="What the token is for.")
        parser.add_argument(
            "--create", action="store_true", help="Create an empty course if there is none."
        )

    def handle(self, course: str, name: str, create: bool, json: bool, **options: Any) -> None:
        with transaction.atomic():
            secret = create_token(
                ensure_course(course) if create else get_course_by_slug(course), name
            )
        if json:
            self.print_json({"course": course, "token": secret})
        else:
            self.stdout.write(secret)
