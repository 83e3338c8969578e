from argparse import ArgumentParser
from datetime import datetime, timedelta
from typing import Any

from rich.table import Table

from challenge.cli.base import HintwiseCommand
from challenge.common.exceptions import UserError
from challenge.courses.queries import get_course_by_slug
from challenge.nightly.queries.attempts import load_attempts
from hints.replay import Replay, replay_policies

_POLICY_DESCRIPTIONS = {
    "none": "never",
    "static": "at the give-up point",
    "classic": "weak students, and the give-up point",
    "adaptive": "highest risks, as often as classic",
    "adaptive-live": "the threshold that the site would use",
    "oracle": "knows who will give up",
}


class Command(HintwiseCommand):
    help = "Compares whom each hint policy would have reached on a course's log."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--course", required=True, metavar="SLUG")

    def handle(self, json: bool, **options: Any) -> None:
        course = get_course_by_slug(options["course"])
        utc_offset_seconds = (datetime.now(course.zone).utcoffset() or timedelta()).total_seconds()
        with self.show_progress("Replaying") as report_progress:
            result = replay_policies(
                load_attempts(course, diagnoses=False), 0, utc_offset_seconds, report_progress
            )
        if result is None:
            raise UserError(f"{course.slug} has no marked submissions to replay.")
        if json:
            self.print_json(result)
        else:
            self._print_replay(result, course.is_simulated)

    def _print_replay(self, result: Replay, is_simulated: bool) -> None:
        table = Table("Policy", "Hinted", "Reached", "When it hints")
        for policy in result.policies:
            reach_text = "" if policy.reached is None else f"{policy.reached:.1%}"
            table.add_row(
                policy.name, f"{policy.hinted:.1%}", reach_text, _POLICY_DESCRIPTIONS[policy.name]
            )
        with self.open_console() as console:
            console.print(
                f"Students{' (simulated)' if is_simulated else ''}: {result.students:,}"
                f"{', a sample of the course' if result.sampled else ''}. "
                f"Questions attempted: {result.attempted:,}. Abandoned: {result.abandoned:,}.",
                table,
                "Hinted is the share of attempted questions with a hint shown unasked. "
                "Reached is the share of abandoned ones that had it in time. "
                "Replay shows reach; only an experiment shows benefit.",
            )
