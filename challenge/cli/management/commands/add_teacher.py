from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from challenge.accounts.actions import create_user, get_or_create_school
from challenge.accounts.actions.users import promote_to_teacher
from challenge.accounts.models import User
from challenge.accounts.passwords import generate_password
from challenge.accounts.usernames import find_username_error
from challenge.cli.base import HintwiseCommand
from challenge.common.exceptions import UserError
from challenge.courses.actions.teachers import add_teacher
from challenge.courses.queries import get_course_by_slug

MAX_NAME_LENGTH = 200


class Command(HintwiseCommand):
    help = "Makes someone a teacher. A new username gets a password, which is printed once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="", help="For a new account.")
        parser.add_argument("--course", metavar="SLUG", help="Also add them to this course.")
        parser.add_argument("--school", help="Attach them to one school in that course.")
        parser.add_argument("--admin", action="store_true", help="Let them teach any course.")
        parser.add_argument(
            "--promote", action="store_true", help="Needed if the login is a student's."
        )

    @transaction.atomic
    def handle(self, course: str | None, school: str | None, admin: bool, **options: Any) -> None:
        username = User.normalize_username(options["username"])
        if error_message := find_username_error(username):
            raise UserError(error_message)
        if school and not course:
            raise UserError("--school needs --course.")
        if school is not None and not 0 < len(school.strip()) <= MAX_NAME_LENGTH:
            raise UserError(f"A school's name has from 1 to {MAX_NAME_LENGTH} characters.")
        password = None
        if not (user := User.objects.filter(username=username).first()):
            password = generate_password()
            user = create_user(username, options["name"][:MAX_NAME_LENGTH] or username, password)
        elif not (user.is_teacher or options["promote"]):
            # Students choose their own usernames, so `username` may belong to a different person.
            raise UserError(
                f"{username} is the login of a student, {user.name}. Choose another username, "
                "or add --promote if that is who you mean."
            )
        promote_to_teacher(user, is_admin=admin)
        if course:
            add_teacher(
                get_course_by_slug(course), user, get_or_create_school(school) if school else None
            )
        if options["json"]:
            self.print_json({"username": username, "password": password})
        else:
            password_message = (
                f"Their password is {password}" if password else "Their password stays."
            )
            self.stdout.write(f"{username} is a teacher. {password_message}")
