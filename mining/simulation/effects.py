"""Ground-truth effects to plant in a simulated cohort, for validating analyses."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class PlantedRule:
    """Weakness in all `earlier` topics causes weakness in `later` with high probability."""

    earlier: tuple[str, ...]
    later: str


@dataclass(frozen=True)
class Treatment:
    """An intervention applied to `students`. It has no effect before `from_week`."""

    students: Collection[str]
    from_week: int = 2
    practice: float = 0.6
    """Added to the log-odds that a practice submission passes."""
    exam: float = 0.2
    """Added to the log-odds that an exam case passes."""


@dataclass(frozen=True)
class Effects:
    rules: tuple[PlantedRule, ...] = ()
    exam_gap_topic: str | None = None
    """A topic whose exam scores are much lower than its practice scores."""
    high_low_outliers: int = 0
    """The number of students with high practice scores and low exam scores."""
    low_high_outliers: int = 0
    treatment: Treatment | None = None
    intraclass_correlation: float = 0.1
    """The fraction of ability variance that is between schools."""
    weekly_dropout_rate: float = 0.22
    """The probability that an average student drops out at the end of a week."""
