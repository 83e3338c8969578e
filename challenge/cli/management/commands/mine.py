from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from challenge.cli.base import HintwiseCommand
from challenge.courses.queries import get_course_by_slug, get_students

# Lazy, so that --help and an unknown slug do not import scikit-learn.
lazy from challenge.nightly import actions, queries
lazy from challenge.nightly.actions.mining import run_mining
lazy from challenge.nightly.descriptions import describe_give_up_point, describe_rule
lazy from mining.classic.findings import ABILITIES, DIFFICULTIES, Findings, Rule

MAX_PRINTED_RULES = 5


class Command(HintwiseCommand):
    help = "Runs a course's nightly job now, and prints what it found."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--course", required=True, metavar="SLUG")
        parser.add_argument(
            "--start-from",
            metavar="SLUG",
            help="An earlier course whose rules and give-up point serve until it has its own.",
        )

    def handle(self, start_from: str | None, json: bool, **options: Any) -> None:
        course = get_course_by_slug(options["course"])
        if start_from is not None:
            actions.inherit_findings(course, get_course_by_slug(start_from))
        with self.show_progress("Mining") as report_progress:
            mining_run = run_mining(course, report_progress)
        snapshot = queries.get_current_snapshot(course)
        findings = snapshot.findings
        if not json:
            lines = _describe_findings(findings, snapshot.abilities.values())
            simulation_notice = " They are simulated." if course.is_simulated else ""
            self.stdout.write("\n".join([mining_run.outcome + simulation_notice, *lines]))
            return
        student_id_pairs = (
            get_students(course).order_by("external_id").values_list("external_id", "pk")
        )
        self.print_json(
            {
                "ability": {
                    external_id: snapshot.get_ability(enrolment_id)
                    for external_id, enrolment_id in student_id_pairs
                },
                "difficulty": findings.difficulty,
                "similarity": findings.similarity,
                "rules": [_serialize_rule(rule) for rule in findings.rules],
                "diagnosed_rules": [_serialize_rule(rule) for rule in findings.diagnosed_rules],
                "give_up_point": findings.give_up_point.mean,
                "give_up_source": findings.give_up_point.source,
            }
        )


def _serialize_rule(rule: Rule) -> dict[str, object]:
    field_names = ("support", "confidence", "cosine", "lift", "inherited")
    return {"if": rule.earlier, "then": rule.later} | {
        name: getattr(rule, name) for name in field_names
    }


def _describe_findings(findings: Findings, ability_labels: Iterable[str]) -> Iterator[str]:
    yield f"Students: {_format_counts(ability_labels, ABILITIES)}."
    yield f"Questions: {_format_counts(findings.difficulty.values(), DIFFICULTIES)}."
    yield f"Groups of similar questions: {len(set(findings.similarity.values()))}."
    yield describe_give_up_point(findings.give_up_point)
    for source_label, rules in (
        ("questions' topics", findings.rules),
        ("diagnoses", findings.diagnosed_rules),
    ):
        suffix = ". The strongest:" if len(rules) > MAX_PRINTED_RULES else "."
        yield f"Rules from {source_label}: {len(rules):,}{suffix}"
        for rule in rules[:MAX_PRINTED_RULES]:
            yield f"  {describe_rule(rule.earlier, rule.later)} ({rule.confidence:.0%} of them)"


def _format_counts(group_labels: Iterable[str], group_names: Iterable[str]) -> str:
    counts = Counter(group_labels)
    return ", ".join(f"{counts[name]:,} {name}" for name in group_names)
