from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.trials import Scenario, estimate_rates, simulate_cohort
from mining.trials.assignment import Randomization, assign_arms
from mining.trials.comparison import Outcomes, compare_arms
from mining.trials.planning import CannotReachSignificance, compute_detectable_effect
from mining.trials.results import InsufficientData, apply_holm_correction


def compare_individual_students(treated_values, control_values):
    arm_indices = np.array([1] * len(treated_values) + [0] * len(control_values))
    outcomes = Outcomes(
        np.arange(len(arm_indices)), np.array([*treated_values, *control_values], dtype=float)
    )
    return compare_arms(
        Randomization.create_unrestricted(arm_indices, 2), outcomes, 1, 0, np.random.default_rng(0)
    )


@pytest.fixture
def trial():
    rng = np.random.default_rng(5)
    cohort = simulate_cohort(Scenario(school_count=14, student_count=300), rng)
    randomization = assign_arms(cohort.count_ability_groups(), 2, rng)
    outcome_values = cohort.untreated + 0.5 * randomization.arm[cohort.school]
    return randomization, Outcomes(cohort.school, outcome_values, cohort.baseline), rng


def test_comparison_matches_manual_computation():
    result = compare_individual_students([5, 6, 7, 8], [1, 2, 3, 4])

    assert (result.effect, result.relative) == pytest.approx((4, 1.6))
    assert result.standardised == pytest.approx(4 / np.std([1, 2, 3, 4], ddof=1))
    assert (result.p, result.draws, result.exhaustive) == (2 / 70, 70, True)
    assert (result.low, result.high) == pytest.approx((1, 7))


def test_exact_p_value_matches_scipy():
    treated_values, control_values = [3, 9, 4, 7, 7, 8], [1, 4, 4, 6, 2, 7]

    expected = stats.permutation_test(
        (treated_values, control_values),
        lambda first_sample, second_sample: np.mean(first_sample) - np.mean(second_sample),
    )

    assert compare_individual_students(treated_values, control_values).p == pytest.approx(
        expected.pvalue
    )


def test_interval_bounds_invert_permutation_test(trial):
    randomization, outcomes, rng = trial
    result = compare_arms(randomization, outcomes, 1, 0, rng)

    def compute_p_value(effect):
        shifted_values = outcomes.value - effect * randomization.arm[outcomes.unit]
        return compare_arms(randomization, replace(outcomes, value=shifted_values), 1, 0, rng).p

    assert compute_p_value(result.low - 1e-6) <= 0.05 < compute_p_value(result.low + 1e-6)
    assert compute_p_value(result.high + 1e-6) <= 0.05 < compute_p_value(result.high - 1e-6)


def test_adjustment_matches_least_squares_with_missing_baselines(trial):
    randomization, outcomes, rng = trial
    is_missing = rng.random(300) < 0.2
    incomplete_outcomes = replace(
        outcomes, baseline=np.where(is_missing, np.nan, outcomes.baseline)
    )
    design_columns = [
        randomization.arm[outcomes.unit],
        np.ones(300),
        np.nan_to_num(incomplete_outcomes.baseline),
        is_missing,
    ]

    expected = np.linalg.lstsq(np.column_stack(design_columns), outcomes.value)[0][0]

    assert compare_arms(randomization, incomplete_outcomes, 1, 0, rng).effect == pytest.approx(
        expected
    )


@pytest.mark.parametrize("baseline", [np.nan, 7.0])
def test_uninformative_baseline_does_not_change_result(trial, baseline):
    randomization, outcomes, rng = trial

    result = compare_arms(
        randomization, replace(outcomes, baseline=np.full(300, baseline)), 1, 0, rng
    )

    unadjusted_result = compare_arms(randomization, replace(outcomes, baseline=None), 1, 0, rng)
    assert not result.adjusted
    assert (result.effect, result.p) == pytest.approx(
        (unadjusted_result.effect, unadjusted_result.p)
    )


@pytest.mark.parametrize(
    ("treated_values", "control_values", "reason"),
    [
        ([7, 8, 9], [1, 2, 3], "So few"),
        ([9], [1], "So few"),
        ([np.nan] * 9, range(9), "no results"),
        ([4] * 9, [4] * 9, "same result"),
    ],
)
def test_insufficient_data_result_states_reason(treated_values, control_values, reason):
    assert reason in compare_individual_students(treated_values, control_values).reason


def test_holm_correction_skips_untested_comparisons():
    tested_comparison = compare_individual_students([5, 6, 7, 8], [1, 2, 3, 4])
    family = [replace(tested_comparison, p=p_value) for p_value in (0.04, 0.01, 0.03)]

    *results, untested_comparison = apply_holm_correction([*family, InsufficientData("None.")])

    assert [result.p_corrected for result in results] == pytest.approx([0.06, 0.03, 0.06])
    assert untested_comparison == InsufficientData("None.")


def test_too_few_units_cannot_reach_significance():
    assert compute_detectable_effect([5000, 5000], arm_count=2) == CannotReachSignificance(
        units_needed=8
    )
    assert compute_detectable_effect([30] * 14, arm_count=3) == CannotReachSignificance(
        units_needed=15
    )


def test_detectable_effect_matches_cohen_table():
    # Cohen's tables: 64 students per arm detect an effect of 0.5 standard deviations.
    assert compute_detectable_effect([1] * 128, arm_count=2).effect == pytest.approx(0.5, abs=0.005)


def test_false_positive_rate_is_controlled_under_null():
    assert (
        estimate_rates(Scenario(), 400, np.random.default_rng(6), permutation_count=199).significant
        <= 0.065
    )


def test_adjusted_design_keeps_coverage_and_power_at_half_sample_size():
    rng = np.random.default_rng(7)
    unadjusted_rates = estimate_rates(
        Scenario(effect=0.3, balanced=False, adjusted=False), 300, rng, permutation_count=199
    )
    half_size_rates = estimate_rates(
        Scenario(effect=0.3, school_count=30, student_count=600), 300, rng, permutation_count=199
    )

    assert half_size_rates.covered == pytest.approx(0.95, abs=0.03)
    assert half_size_rates.significant >= unadjusted_rates.significant
