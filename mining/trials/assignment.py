"""Randomize units to arms, balancing the student count of each ability group."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from mining.arrays import Integers

POOL = -1
"""The block id of units randomized in one pool instead of within matched sets."""

# Fewer matched sets allow too few distinct assignments for a permutation test.
MIN_MATCHED_SETS = 12
# Above this unit count, matching balances the arms without rerandomization.
MAX_CONSTRAINED_UNITS = 400
ACCEPTANCE_RATE = 0.1
PILOT_SAMPLE_SIZE = 1000


@dataclass(frozen=True)
class Randomization:
    """An assignment of units to arms, with the design parameters that a permutation test needs."""

    arm: Integers
    block: Integers
    """Each unit's matched set, which has one slot per arm, or POOL."""
    counts: Integers
    """Each unit's student count per ability group at randomization time."""
    arms: int
    tolerance: int | None = None
    """Assignments with a greater `compute_imbalance` value were rejected."""
    equal_places: bool = True
    """True if every arm had the same number of pool slots, including empty slots."""

    @classmethod
    def create_unrestricted(cls, arm: Integers, arm_count: int) -> Self:
        """Return a complete randomization with the arm sizes of `arm` and no constraints."""
        no_counts = np.zeros((len(arm), 0), dtype=np.int64)
        return cls(arm, np.full(len(arm), POOL), no_counts, arm_count, equal_places=False)


@dataclass(frozen=True)
class _Scheme:
    """A block design: each row of `blocks` lists units whose arms are permuted together."""

    blocks: Integers
    arm_count: int
    permutation_count: int
    """The number of distinct assignments between any two arms."""

    def sample_assignments(self, sample_size: int, rng: np.random.Generator) -> Integers:
        round_robin = np.arange(self.blocks.shape[1]) % self.arm_count
        shuffled_arms = rng.permuted(
            np.tile(round_robin, (sample_size, len(self.blocks), 1)), axis=2
        )
        return shuffled_arms.reshape(sample_size, -1)[:, np.argsort(self.blocks, axis=None)]

    def estimate_tolerance(self, group_counts: Integers, rng: np.random.Generator) -> int | None:
        # Accept enough distinct assignments that small p-values remain attainable.
        acceptance_rate = max(ACCEPTANCE_RATE, 50 * self.arm_count**2 / self.permutation_count)
        if acceptance_rate >= 1 or len(group_counts) > MAX_CONSTRAINED_UNITS:
            return None
        pilot_imbalances = compute_imbalance(
            self.sample_assignments(PILOT_SAMPLE_SIZE, rng), group_counts, self.arm_count
        )
        return int(np.quantile(pilot_imbalances, acceptance_rate, method="higher"))


def assign_arms(group_counts: Integers, arm_count: int, rng: np.random.Generator) -> Randomization:
    """Randomize arms within blocks, rerandomizing until the imbalance is within tolerance."""
    unit_count = len(group_counts)
    slots_per_arm = math.ceil(unit_count / arm_count)
    # Pad with empty units, so that the arms that get fewer units are chosen at random.
    padded_counts = np.pad(group_counts, ((0, slots_per_arm * arm_count - unit_count), (0, 0)))
    capped_slot_count = min(slots_per_arm, 64)
    scheme = pooled_scheme = _Scheme(
        np.arange(len(padded_counts))[None],
        arm_count,
        math.comb(2 * capped_slot_count, capped_slot_count),
    )
    tolerance = pooled_scheme.estimate_tolerance(padded_counts, rng)
    if slots_per_arm >= MIN_MATCHED_SETS:
        matched_scheme = _Scheme(
            _order_by_similarity(padded_counts, arm_count, rng).reshape(-1, arm_count),
            arm_count,
            2**capped_slot_count,
        )
        matched_tolerance = matched_scheme.estimate_tolerance(padded_counts, rng)
        # A school much larger than the others has no match. Only the pool can balance it.
        if tolerance is None or (matched_tolerance is not None and matched_tolerance <= tolerance):
            scheme, tolerance = matched_scheme, matched_tolerance

    assignment = scheme.sample_assignments(1, rng)
    while (
        tolerance is not None
        and compute_imbalance(assignment, padded_counts, arm_count)[0] > tolerance
    ):
        assignment = scheme.sample_assignments(1, rng)

    matched_set_indices = np.argsort(scheme.blocks, axis=None)[:unit_count] // arm_count
    block_ids = np.full(unit_count, POOL) if scheme is pooled_scheme else matched_set_indices
    return Randomization(assignment[0, :unit_count], block_ids, group_counts, arm_count, tolerance)


def compute_imbalance(assignments: Integers, group_counts: Integers, arm_count: int) -> Integers:
    """Return each assignment's sum of squared count differences over groups and arm pairs."""
    totals = np.stack([(assignments == arm) @ group_counts for arm in range(arm_count)])
    imbalance: Integers = (
        arm_count * (totals**2).sum(axis=(0, 2)) - (group_counts.sum(axis=0) ** 2).sum()
    )
    return imbalance


def _order_by_similarity(
    group_counts: Integers, arm_count: int, rng: np.random.Generator
) -> Integers:
    """Order units by recursive bisection on the covariate with the largest range."""
    covariates = np.column_stack(
        [group_counts, group_counts.sum(axis=1), group_counts[:, -1] - group_counts[:, 0]]
    )

    def partition_units(unit_indices: Integers) -> list[Integers]:
        if (
            len(unit_indices) == arm_count
            or not (ranges := np.ptp(covariates[unit_indices], axis=0)).any()
        ):
            return [unit_indices]
        unit_indices = unit_indices[
            np.lexsort((*group_counts[unit_indices].T, covariates[unit_indices, ranges.argmax()]))
        ]
        midpoint = len(unit_indices) // arm_count // 2 * arm_count
        return partition_units(unit_indices[:midpoint]) + partition_units(unit_indices[midpoint:])

    return np.concatenate(partition_units(rng.permutation(len(group_counts))))
