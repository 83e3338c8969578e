"""The classic mining pipeline."""

from dataclasses import replace

from mining.attempts import Attempts
from mining.classic.ability import compute_ability_groups
from mining.classic.diagnosed_rules import mine_diagnosed_rules
from mining.classic.findings import ABILITIES, Findings, MiningResult
from mining.classic.give_up import compute_give_up_point
from mining.classic.questions import group_by_difficulty, group_by_similarity
from mining.classic.rules import mine_topic_rules
from mining.classic.tally import summarize_attempts


def mine_attempts(attempts: Attempts, *, now: float | None = None) -> MiningResult:
    """Run classic and diagnosed-rule mining.

    `now` is in seconds since the epoch. If it is None, the log is treated as complete.
    """
    classic_result = mine_classic(attempts, now=now)
    findings = replace(classic_result.findings, diagnosed_rules=mine_diagnosed_rules(attempts))
    return MiningResult(classic_result.ability, findings)


def mine_classic(attempts: Attempts, *, now: float | None = None) -> MiningResult:
    """Run only the method of Dominguez et al., without diagnosed rules."""
    summary = summarize_attempts(attempts)
    groups = (ABILITIES[group] for group in compute_ability_groups(summary).tolist())
    return MiningResult(
        dict(zip(attempts.students, groups, strict=True)),
        Findings(
            difficulty=group_by_difficulty(summary),
            similarity=group_by_similarity(attempts.questions),
            rules=mine_topic_rules(summary, attempts.topics),
            give_up_point=compute_give_up_point(summary, now),
        ),
    )
