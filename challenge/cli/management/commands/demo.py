import os
import secrets
import shutil
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandParser
from django.utils import timezone

from challenge.cli.base import HintwiseCommand
from challenge.cli.database import migrate_if_needed
from challenge.cli.management.commands.serve import check_platform, check_port_available
from challenge.courses.models import Classroom
lazy from challenge.demo.builder import build_demo

# Prefixes of variables to unset, so the demo cannot use the real database, broker, mail or URL.
SITE_VARIABLES = ("DATABASE_URL", "REDIS_URL", "HINTWISE_")
DEMO_HOME_VARIABLE = "HINTWISE_DEMO"
PASSWORD_FILENAME = "demo_password"


class Command(HintwiseCommand):
    help = "Serves the example course with a simulated class, from a database of its own."
    needs_database = False
    supports_json = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--fresh", action="store_true", help="Start again from nothing.")

    def handle(self, *, port: int, fresh: bool, **options: Any) -> None:
        check_platform()
        check_port_available("127.0.0.1", port)
        if os.environ.get(DEMO_HOME_VARIABLE) != str(settings.HOME):
            _restart_with_home_directory(settings.HOME / "demo", port, fresh)
        migrate_if_needed()
        password_path = settings.HOME / PASSWORD_FILENAME
        if not password_path.exists():
            password = f"demo-{secrets.token_hex(3)}"
            with self.show_progress("Simulating a class") as report_progress:
                build_demo(password, timezone.now(), report_progress)
            password_path.write_text(password)
        self._print_logins(password_path.read_text())
        call_command("serve", port=port)

    def _print_logins(self, password: str) -> None:
        for username, description in {
            "student": "a new student",
            "stuck": "a simulated student who is stuck",
            "teacher": "the course's teacher",
        }.items():
            self.stdout.write(f"  username: {username:8} password: {password}  ({description})")
        if classroom := Classroom.objects.filter(name="Visitors").first():
            self.stdout.write(f"  or join with the class code {classroom.formatted_join_code}")


def _restart_with_home_directory(home_directory: Path, port: int, should_reset: bool) -> None:
    """Re-execute this command with `HINTWISE_HOME` set to `home_directory`, because settings load
    once.
    """
    if home_directory.exists() and (
        should_reset or not (home_directory / PASSWORD_FILENAME).exists()
    ):
        shutil.rmtree(home_directory)
    inherited_environment = {
        name: value for name, value in os.environ.items() if not name.startswith(SITE_VARIABLES)
    }
    environment = inherited_environment | {
        "HINTWISE_HOME": str(home_directory),
        DEMO_HOME_VARIABLE: str(home_directory),
    }
    command = [sys.executable, "-P", "-m", "challenge.cli.main", "demo", "--port", str(port)]
    os.execve(sys.executable, command, environment)
