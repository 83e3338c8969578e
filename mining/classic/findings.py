"""Mining result types. Hint requests import this module, so it must import quickly."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from mining.attempts import Difficulty

Ability = Literal["weak", "medium", "strong"]
ABILITIES: tuple[Ability, ...] = ("weak", "medium", "strong")
DIFFICULTIES: tuple[Difficulty, ...] = ("easy", "medium", "hard")

DEFAULT_GIVE_UP_POINT = 4.0
"""Dominguez et al. measured 3.7, and triggered hints at the fourth wrong submission."""


@dataclass(frozen=True)
class Rule:
    """An association rule from failures on the `earlier` topics to failure on `later`."""

    earlier: tuple[str, ...]
    """The antecedents, in teaching order: two topics, or one or two for a diagnosed rule."""
    later: str
    support: float
    confidence: float
    cosine: float
    lift: float
    inherited: bool = False
    """True if the rule was mined in the source course that this course inherits from."""

    @property
    def key(self) -> str:
        """An identifier that is stable across mining runs and teaching orders."""
        return "|".join([*sorted(self.earlier), self.later])


def parse_rule_key(key: str) -> list[str]:
    """Split `key` into topic slugs, with the consequent last. Slugs cannot contain `|`."""
    return key.split("|")


@dataclass(frozen=True)
class GiveUpPoint:
    mean: float = DEFAULT_GIVE_UP_POINT
    cases: int = 0
    """The number of abandoned (student, question) pairs in this course."""
    source: Literal["default", "inherited", "mined"] = "default"

    @property
    def rounded_up(self) -> int:
        """The failure count that triggers post-failure hints."""
        return math.ceil(self.mean)


@dataclass(frozen=True)
class Findings:
    """Course-level mining results. They contain no per-student data."""

    difficulty: Mapping[str, Difficulty] = field(default_factory=dict)
    """Keyed by question slug. For a question added after mining, use its author's estimate."""
    similarity: Mapping[str, int] = field(default_factory=dict)
    """The similarity group of each question that was released when mining ran."""
    rules: tuple[Rule, ...] = ()
    """Mined from the tags of failed questions, in descending rank."""
    diagnosed_rules: tuple[Rule, ...] = ()
    """Mined from the diagnosed topics of failures, in descending rank."""
    give_up_point: GiveUpPoint = GiveUpPoint()

    def exclude_rules(self, rule_keys: Collection[str]) -> Findings:
        """Return a copy without the rules whose keys are in `rule_keys`."""
        if not rule_keys:
            return self
        return replace(
            self,
            rules=tuple(rule for rule in self.rules if rule.key not in rule_keys),
            diagnosed_rules=tuple(
                rule for rule in self.diagnosed_rules if rule.key not in rule_keys
            ),
        )


@dataclass(frozen=True)
class MiningResult:
    ability: Mapping[str, Ability]
    """Keyed by student id. A student without submissions is medium."""
    findings: Findings
