"""Result types for a comparison of two arms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

ALPHA = 0.05


@dataclass(frozen=True)
class ArmSummary:
    students: int
    units: int
    mean: float | None
    sd: float | None


@dataclass(frozen=True)
class Difference:
    effect: float
    """The arm's student-level mean minus the control's."""
    low: float
    high: float
    p: float
    p_corrected: float
    """`p` corrected for multiple comparisons."""
    relative: float | None
    """`effect` as a fraction of the control mean, or None unless that mean is positive."""
    standardised: float | None
    """`effect` in pooled standard deviations, or None if within-arm variance is zero."""
    adjusted: bool
    draws: int
    exhaustive: bool

    @property
    def significant(self) -> bool:
        return self.p_corrected <= ALPHA


@dataclass(frozen=True)
class InsufficientData:
    reason: str
    effect: float | None = None
    """The difference in means if both arms have outcomes. It has no significance test."""


Comparison = Difference | InsufficientData


def apply_holm_correction(family: Sequence[Comparison]) -> list[Comparison]:
    """Apply Holm's step-down correction to the comparisons that have a p-value."""
    results = list(family)
    tested_comparisons = [
        (index, comparison)
        for index, comparison in enumerate(family)
        if isinstance(comparison, Difference)
    ]
    adjusted_p_value = 0.0
    for rank, (index, comparison) in enumerate(
        sorted(tested_comparisons, key=lambda pair: pair[1].p)
    ):
        adjusted_p_value = min(
            1.0, max(adjusted_p_value, comparison.p * (len(tested_comparisons) - rank))
        )
        results[index] = replace(comparison, p_corrected=adjusted_p_value)
    return results
