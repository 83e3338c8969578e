"""Lets a scheduler judge a submission in several slices, with other work between them."""

import math
from dataclasses import dataclass, replace

from judge.spec import Limits
from judge.verdicts import Outcome

MIN_CASES_FOR_WALL_LIMIT = 50
WALL_SECONDS_PER_BUDGET_SECOND = 2.5


@dataclass(frozen=True)
class Budget:
    """The time that one slice may use. Sleeping counts in the same proportion as for a limit."""

    case_seconds: float = math.inf
    """A case that needs more is interrupted, and runs again from its start in the next slice."""
    total_seconds: float = math.inf
    """No further case starts once the slice's cases have used this much."""

    def is_exhausted(self, used_seconds: float, case_count: int, wall_seconds: float) -> bool:
        """Return whether `used_seconds` reaches `total_seconds`.

        `wall_seconds` also counts from a `case_count` of `MIN_CASES_FOR_WALL_LIMIT`, because sleeps
        shorter than the poll interval are unmeasured but accumulate. With fewer cases it is
        ignored, so that system load cannot end a slice early.
        """
        if case_count >= MIN_CASES_FOR_WALL_LIMIT:
            used_seconds = max(used_seconds, wall_seconds / WALL_SECONDS_PER_BUDGET_SECOND)
        return used_seconds >= self.total_seconds

    def cap_limits(self, limits: Limits) -> Limits:
        return replace(limits, cpu_seconds=min(limits.cpu_seconds, self.case_seconds))


@dataclass(frozen=True)
class Checkpoint:
    """The final outcomes of the cases completed so far. An interrupted case has none."""

    outcomes: tuple[Outcome, ...] = ()
