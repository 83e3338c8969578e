"""The schema of an experiment's stored results: aggregates only, with no student ids."""

from dataclasses import dataclass
from datetime import datetime

from mining.trials.results import ArmSummary, Comparison, Difference, InsufficientData


@dataclass(frozen=True)
class OutcomeScope:
    """The questions and weeks over which outcomes are measured.

    The id lists are needed only until every `Measurement` is frozen, and may be empty after that.
    """

    week_count: int
    practice_count: int
    exam_count: int
    practice_ids: tuple[int, ...] = ()
    exam_ids: tuple[int, ...] = ()


@dataclass(frozen=True)
class Contrast:
    """A comparison of `arm` with the control. Exactly one of the two result fields is set."""

    arm: str
    difference: Difference | None
    too_little_data: InsufficientData | None

    @property
    def result(self) -> Comparison:
        result = self.difference or self.too_little_data
        assert result is not None
        return result


@dataclass(frozen=True)
class Finding:
    outcome: str
    ability: str | None
    """The ability group of a subgroup analysis, or None for all students."""
    arms: list[ArmSummary]
    contrasts: list[Contrast]


@dataclass(frozen=True)
class Balance:
    """Baseline statistics of an arm's analysed students at the end of the run-in."""

    units: int
    students: int
    weak: int
    medium: int
    strong: int
    baseline: float | None
    baseline_gap: float | None
    """The difference from the control's `baseline`, in standard deviations."""


@dataclass(frozen=True)
class HintUse:
    students: int = 0
    shown: int = 0
    followed: int = 0
    withheld: int = 0
    rated: int = 0
    helpful: int = 0
    contaminated: int = 0
    """The number of students who were shown a hint from a policy other than their arm's."""


@dataclass(frozen=True)
class ArmResults:
    policy: str
    balance: Balance
    assigned: int
    late: int
    declined: int
    """The number who declined before randomization or, with opt-in consent, never agreed."""
    withdrew: int
    analysed: int
    inactive: int
    """The number of analysed students with no submission since randomization."""
    moved: int
    """The number of analysed students whose current school or class is in another arm."""
    active_by_week: list[int]
    hints: HintUse


@dataclass(frozen=True)
class Results:
    final: bool
    until: datetime
    practice_questions: int
    exam_questions: int
    left_out: int
    matched: bool
    """Whether units were randomized within matched blocks."""
    arms: list[ArmResults]
    primary: Finding
    unadjusted: Finding
    secondary: list[Finding]
    drop_out: list[Finding]
    """Comparisons of the inactivity rate and the withdrawal rate between arms."""
