import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.trials import Scenario, simulate_cohort
from mining.trials.assignment import POOL, assign_arms, compute_imbalance
from mining.trials.permutations import generate_permutations

group_counts = st.lists(st.tuples(*[st.integers(0, 200)] * 3), min_size=1, max_size=70).map(
    np.array
)


@given(group_counts, st.integers(2, 4), st.integers(0, 2**32))
def test_assignment_is_deterministic_even_and_within_tolerance(counts, arm_count, seed):
    randomization = assign_arms(counts, arm_count, np.random.default_rng(seed))

    assert (
        randomization.arm == assign_arms(counts, arm_count, np.random.default_rng(seed)).arm
    ).all()
    units_per_arm = np.bincount(randomization.arm, minlength=arm_count)
    assert len(units_per_arm) == arm_count
    assert units_per_arm.sum() == len(counts)
    assert units_per_arm.max() == -(-len(counts) // arm_count)
    is_matched = randomization.block != POOL
    assert (
        len(set(zip(randomization.block[is_matched], randomization.arm[is_matched], strict=True)))
        == is_matched.sum()
    )
    if randomization.tolerance is not None:
        assert (
            compute_imbalance(randomization.arm[None], counts, arm_count)[0]
            <= randomization.tolerance
        )


@given(group_counts.filter(lambda counts: len(counts) <= 11), st.integers(2, 3), st.integers(0, 99))
def test_permutations_include_observed_assignment_and_respect_tolerance(counts, arm_count, seed):
    rng = np.random.default_rng(seed)
    randomization = assign_arms(counts, arm_count, rng)

    treatment_indicators = generate_permutations(
        randomization, 1, 0, np.eye(len(counts)), 10_000, rng
    ).totals

    assignments = np.where(randomization.arm > 1, randomization.arm, treatment_indicators).astype(
        int
    )
    assert not treatment_indicators[:, randomization.arm > 1].any()
    assert (assignments == randomization.arm).all(axis=1).any()
    if randomization.tolerance is not None:
        assert compute_imbalance(assignments, counts, arm_count).max() <= randomization.tolerance


def test_permutations_preserve_matched_sets_and_tolerance():
    rng = np.random.default_rng(1)
    counts = rng.multinomial(rng.integers(5, 60, size=61), [0.3, 0.4, 0.3])
    randomization = assign_arms(counts, 3, rng)

    treatment_indicators = generate_permutations(randomization, 2, 0, np.eye(61), 500, rng).totals

    assignments = np.where(randomization.arm == 1, 1, 2 * treatment_indicators).astype(int)
    assert len(np.unique(assignments, axis=0)) > 400
    assert compute_imbalance(assignments, counts, 3).max() <= randomization.tolerance
    assert all(
        len(set(zip(randomization.block, assignment, strict=True))) == 61
        for assignment in assignments
    )


def test_largest_school_has_uniform_arm_probability():
    rng = np.random.default_rng(2)
    counts = np.array([[90, 90, 90], *[[size, size + 1, 2] for size in range(12)]])

    arms = [assign_arms(counts, 2, rng).arm[0] for _ in range(200)]

    assert 0.4 < np.mean(arms) < 0.6


def test_assignment_balances_better_than_simple_randomization():
    rng = np.random.default_rng(3)
    counts = simulate_cohort(Scenario(), rng).count_ability_groups()

    balanced_assignments = np.array([assign_arms(counts, 2, rng).arm for _ in range(20)])
    shuffled_assignments = rng.permuted(balanced_assignments, axis=1)

    assert (
        compute_imbalance(balanced_assignments, counts, 2).mean()
        < compute_imbalance(shuffled_assignments, counts, 2).mean() / 5
    )


def test_student_level_assignment_halves_each_ability_group():
    rng = np.random.default_rng(4)
    counts = np.eye(3, dtype=int)[rng.integers(3, size=1001)]

    randomization = assign_arms(counts, 2, rng)

    assert (
        np.abs(counts[randomization.arm == 0].sum(0) - counts[randomization.arm == 1].sum(0)).max()
        <= 3
    )
