"""Fall back to a previous course's rules and give-up point until there is enough data."""

from collections.abc import Set
from dataclasses import replace

from mining.classic.findings import Findings, Rule

MIN_STUDENTS = 20
"""Below this active student count, inherited rules rank above the course's mined rules."""


def inherit_findings(
    current_findings: Findings,
    previous_findings: Findings,
    topics: Set[str],
    active_student_count: int,
) -> Findings:
    def merge_rules(
        current_rules: tuple[Rule, ...], previous_rules: tuple[Rule, ...]
    ) -> tuple[Rule, ...]:
        inherited_rules = tuple(
            replace(rule, inherited=True)
            for rule in previous_rules
            if {*rule.earlier, rule.later} <= topics
        )
        if active_student_count < MIN_STUDENTS:
            inherited_keys = {rule.key for rule in inherited_rules}
            return inherited_rules + tuple(
                rule for rule in current_rules if rule.key not in inherited_keys
            )
        covered_topics = {rule.later for rule in current_rules}
        return current_rules + tuple(
            rule for rule in inherited_rules if rule.later not in covered_topics
        )

    give_up_point = current_findings.give_up_point
    if give_up_point.source != "mined" and previous_findings.give_up_point.source != "default":
        give_up_point = replace(
            give_up_point, mean=previous_findings.give_up_point.mean, source="inherited"
        )
    return replace(
        current_findings,
        rules=merge_rules(current_findings.rules, previous_findings.rules),
        diagnosed_rules=merge_rules(
            current_findings.diagnosed_rules, previous_findings.diagnosed_rules
        ),
        give_up_point=give_up_point,
    )
