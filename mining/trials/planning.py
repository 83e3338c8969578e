"""Power analysis: the minimum unit count and minimum detectable effect of a design."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

lazy from scipy.special import stdtrit

from mining.trials.results import ALPHA

POWER = 0.8
# Assumed values, because planning precedes data collection.
INTRACLASS_CORRELATION = 0.2
RUN_IN_CORRELATION = 0.7


@dataclass(frozen=True)
class DetectableEffect:
    """The minimum effect detectable at POWER, in standard deviations of the outcome."""

    effect: float
    with_run_in: float


@dataclass(frozen=True)
class CannotReachSignificance:
    units_needed: int


def compute_min_unit_count(arm_count: int) -> int:
    """Return the minimum unit count, in equal arms, for a corrected p-value to reach ALPHA."""
    # The two-sided test ties the most extreme assignment with its complement.
    return arm_count * next(
        units_per_arm
        for units_per_arm in itertools.count(1)
        if 2 * (arm_count - 1) / math.comb(2 * units_per_arm, units_per_arm) <= ALPHA
    )


def compute_detectable_effect(
    unit_sizes: Sequence[int], arm_count: int
) -> DetectableEffect | CannotReachSignificance:
    """Return the minimum detectable effect. `unit_sizes` holds each unit's student count."""
    if len(unit_sizes) < (min_unit_count := compute_min_unit_count(arm_count)):
        return CannotReachSignificance(min_unit_count)
    student_count, sum_of_squares = sum(unit_sizes), sum(size**2 for size in unit_sizes)
    total_variance = (
        INTRACLASS_CORRELATION * sum_of_squares + (1 - INTRACLASS_CORRELATION) * student_count
    )
    standard_error = math.sqrt(2 * arm_count * total_variance) / student_count
    # Unequal unit sizes reduce the effective number of units.
    degrees_of_freedom = max(2.0, 2 * student_count**2 / sum_of_squares / arm_count - 2)
    effect = standard_error * float(
        stdtrit(degrees_of_freedom, [1 - ALPHA / (arm_count - 1) / 2, POWER]).sum()
    )
    return DetectableEffect(effect, effect * math.sqrt(1 - RUN_IN_CORRELATION**2))
