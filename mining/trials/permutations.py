"""Permute the assignment between two arms under the original design, with other arms fixed.

Only per-unit totals are used, so the cost is independent of the student count.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from mining.arrays import Floats
from mining.trials.assignment import POOL, Randomization, compute_imbalance

MAX_BATCH_CELLS = 250_000
MAX_ATTEMPTS_PER_PERMUTATION = 30


@dataclass(frozen=True)
class Permutations:
    totals: Floats
    """`values` summed over the treated units, one row per permutation, including the observed."""
    exhaustive: bool
    """True if `totals` covers every assignment that the design allows."""


@dataclass(frozen=True)
class _PermutationSpace:
    """The assignments of units between two arms that the design allows."""

    observed: Floats
    matched_totals: Floats
    swaps: Floats
    """One row per matched set: the change in the totals if its two arms are swapped."""
    pool: Floats
    treated_slots: int

    def enumerate_totals(self) -> Floats:
        set_count = len(self.swaps)
        swap_totals = ((np.arange(2**set_count)[:, None] >> np.arange(set_count)) & 1) @ self.swaps
        combinations = itertools.combinations(range(len(self.pool)), self.treated_slots)
        pool_totals = self.pool[np.array(list(combinations), dtype=np.intp)].sum(axis=1)
        totals: Floats = self.matched_totals + swap_totals[:, None] + pool_totals
        return totals.reshape(-1, len(self.observed))

    def sample_totals(self, sample_size: int, rng: np.random.Generator) -> Floats:
        set_count = len(self.swaps)
        random_bytes = rng.integers(
            256, size=(sample_size, math.ceil(set_count / 8)), dtype=np.uint8
        )
        swap_flags = np.unpackbits(random_bytes, axis=1, count=set_count).astype(np.float64)
        is_treated = np.zeros((sample_size, len(self.pool)))
        is_treated[:, : self.treated_slots] = 1
        rng.permuted(is_treated, axis=1, out=is_treated)
        return np.asarray(self.matched_totals + swap_flags @ self.swaps + is_treated @ self.pool)

    def is_enumerable(self, max_size: int) -> bool:
        if len(self.swaps) + min(self.treated_slots, len(self.pool) - self.treated_slots) > 64:
            return False
        return bool(math.comb(len(self.pool), self.treated_slots) << len(self.swaps) <= max_size)


def generate_permutations(
    randomization: Randomization,
    arm_index: int,
    control_index: int,
    values: Floats,
    sample_size: int,
    rng: np.random.Generator,
) -> Permutations:
    """Sum the per-unit `values` over the units that each permutation assigns to `arm_index`."""
    column_count = values.shape[1]
    if randomization.tolerance is not None:
        values = np.column_stack([values, randomization.counts])
    space = _build_permutation_space(randomization, arm_index, control_index, values)
    combined_counts = values[
        np.isin(randomization.arm, (arm_index, control_index)), column_count:
    ].sum(axis=0)
    observed_imbalance = compute_imbalance(
        randomization.arm[None], randomization.counts, randomization.arms
    )[0]
    observed_squared_difference = ((2 * space.observed[column_count:] - combined_counts) ** 2).sum()

    def filter_balanced_totals(totals: Floats) -> Floats:
        if randomization.tolerance is None:
            return totals
        # Other arms are fixed, so only these two arms' count difference changes the imbalance.
        squared_differences = ((2 * totals[:, column_count:] - combined_counts) ** 2).sum(axis=1)
        return totals[
            observed_imbalance
            + randomization.arms * (squared_differences - observed_squared_difference) / 2
            <= randomization.tolerance,
            :column_count,
        ]

    if space.is_enumerable(sample_size):
        return Permutations(filter_balanced_totals(space.enumerate_totals()), exhaustive=True)

    batch_size = min(sample_size, max(1, MAX_BATCH_CELLS // (len(space.swaps) + len(space.pool))))
    accepted_batches, accepted_count = [space.observed[None, :column_count]], 0
    for _ in range(0, sample_size * MAX_ATTEMPTS_PER_PERMUTATION, batch_size):
        accepted_batches.append(filter_balanced_totals(space.sample_totals(batch_size, rng)))
        accepted_count += len(accepted_batches[-1])
        if accepted_count >= sample_size:
            break
    return Permutations(np.concatenate(accepted_batches)[: sample_size + 1], exhaustive=False)


def _build_permutation_space(
    randomization: Randomization, arm_index: int, control_index: int, values: Floats
) -> _PermutationSpace:
    is_treated, is_pooled = randomization.arm == arm_index, randomization.block == POOL
    is_compared = is_treated | (randomization.arm == control_index)

    is_in_matched_set = is_compared & ~is_pooled
    matched_set_ids, set_indices = np.unique(
        randomization.block[is_in_matched_set], return_inverse=True
    )
    swap_deltas = np.zeros((len(matched_set_ids), values.shape[1]))
    np.add.at(
        swap_deltas,
        set_indices,
        np.where(is_treated[is_in_matched_set, None], -1, 1) * values[is_in_matched_set],
    )

    pooled_values, treated_slot_count = (
        values[is_compared & is_pooled],
        int((is_treated & is_pooled).sum()),
    )
    if randomization.equal_places:
        treated_slot_count = math.ceil(is_pooled.sum() / randomization.arms)
        pooled_values = np.pad(
            pooled_values, ((0, 2 * treated_slot_count - len(pooled_values)), (0, 0))
        )

    matched_totals = values[is_treated & ~is_pooled].sum(axis=0)
    return _PermutationSpace(
        values[is_treated].sum(axis=0),
        matched_totals,
        swap_deltas,
        pooled_values,
        treated_slot_count,
    )
