"""Measure false positive rate, coverage, power and permutation speed on simulated trials."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from benchmarks.measurement import (
    Measurement,
    choose_seed,
    measure_median_seconds,
    print_measurements,
)
from mining.arrays import Floats, Integers
from mining.trials.assignment import Randomization, assign_arms
from mining.trials.comparison import Outcomes, compare_arms
from mining.trials.planning import DetectableEffect, compute_detectable_effect
from mining.trials.results import ALPHA, Difference


@dataclass(frozen=True)
class Scenario:
    school_count: int = 60
    student_count: int = 1200
    effect: float = 0.0
    """In standard deviations of the outcome."""
    intraclass: float = 0.2
    run_in: float = 0.8
    """The correlation of run-in and outcome, at both the school and the student level."""
    arm_count: int = 2
    balanced: bool = True
    adjusted: bool = True


@dataclass(frozen=True)
class Cohort:
    school: Integers
    untreated: Floats
    baseline: Floats

    def count_ability_groups(self) -> Integers:
        group_indices = np.digitize(self.baseline, np.quantile(self.baseline, [1 / 3, 2 / 3]))
        counts = np.zeros((self.school.max() + 1, 3), dtype=np.int64)
        np.add.at(counts, (self.school, group_indices), 1)
        return counts


@dataclass(frozen=True)
class Rates:
    significant: float
    covered: float


def simulate_cohort(scenario: Scenario, rng: np.random.Generator) -> Cohort:
    weights = rng.lognormal(sigma=0.8, size=scenario.school_count)
    school_sizes = 1 + rng.multinomial(
        scenario.student_count - scenario.school_count, weights / weights.sum()
    )
    school_indices = np.repeat(np.arange(scenario.school_count), school_sizes)

    def sample_scores() -> Floats:
        school_effects = rng.normal(scale=scenario.intraclass**0.5, size=scenario.school_count)
        return school_effects[school_indices] + rng.normal(
            scale=(1 - scenario.intraclass) ** 0.5, size=len(school_indices)
        )

    baseline_scores = sample_scores()
    untreated_outcomes = (
        scenario.run_in * baseline_scores + (1 - scenario.run_in**2) ** 0.5 * sample_scores()
    )
    return Cohort(school_indices, untreated_outcomes, baseline_scores)


def run_trial(
    scenario: Scenario, cohort: Cohort, rng: np.random.Generator, permutation_count: int
) -> Difference:
    if scenario.balanced:
        randomization = assign_arms(cohort.count_ability_groups(), scenario.arm_count, rng)
    else:
        shuffled_arms = rng.permutation(scenario.school_count) % scenario.arm_count
        randomization = Randomization.create_unrestricted(shuffled_arms, scenario.arm_count)
    outcome_values = cohort.untreated + scenario.effect * (randomization.arm[cohort.school] == 1)
    outcomes = Outcomes(
        cohort.school, outcome_values, cohort.baseline if scenario.adjusted else None
    )
    result = compare_arms(randomization, outcomes, 1, 0, rng, permutation_count)
    assert isinstance(result, Difference), result
    return result


def estimate_rates(
    scenario: Scenario, trial_count: int, rng: np.random.Generator, permutation_count: int = 999
) -> Rates:
    results = [
        run_trial(scenario, simulate_cohort(scenario, rng), rng, permutation_count)
        for _ in range(trial_count)
    ]
    return Rates(
        significant=sum(result.p <= ALPHA for result in results) / trial_count,
        covered=sum(result.low <= scenario.effect <= result.high for result in results)
        / trial_count,
    )


def _measure_validity(rng: np.random.Generator) -> list[Measurement]:
    measurements = []
    for name, scenario in {
        "60 schools": Scenario(),
        "60 schools, unadjusted": Scenario(adjusted=False),
        "60 schools, three arms": Scenario(arm_count=3),
        "12 schools": Scenario(school_count=12, student_count=240),
    }.items():
        false_positive_rate = estimate_rates(scenario, 1000, rng).significant
        label = f"False alarms, {name}"
        measurements.append(
            Measurement(
                label,
                f"{false_positive_rate:.1%}",
                target="at most 6.5%",
                met=false_positive_rate <= 0.065,
            )
        )

    def is_t_test_significant() -> bool:
        cohort = simulate_cohort(Scenario(), rng)
        is_treated = (rng.permutation(60) % 2 == 1)[cohort.school]
        return bool(
            stats.ttest_ind(cohort.untreated[is_treated], cohort.untreated[~is_treated])[1] <= ALPHA
        )

    t_test_rate = np.mean([is_t_test_significant() for _ in range(1000)])
    measurements[0] = replace(measurements[0], reference=f"t-test on students {t_test_rate:.1%}")
    coverage = estimate_rates(Scenario(effect=0.3), 1000, rng).covered
    is_target_met = abs(coverage - 0.95) <= 0.015
    return [
        *measurements,
        Measurement("Coverage of 0.3 sd", f"{coverage:.1%}", target="about 95%", met=is_target_met),
    ]


def _measure_power(rng: np.random.Generator) -> list[Measurement]:
    full_size_scenario = Scenario(effect=0.3)
    half_size_scenario = replace(full_size_scenario, school_count=30, student_count=600)
    reference_power = estimate_rates(
        replace(full_size_scenario, balanced=False, adjusted=False), 1000, rng
    ).significant
    measurements = []
    for name, scenario, has_target in [
        ("same students, run-in r = 0.8", full_size_scenario, False),
        ("half the schools and students, r = 0.8", half_size_scenario, True),
        ("half the schools and students, r = 0.7", replace(half_size_scenario, run_in=0.7), False),
        ("same students, useless run-in", replace(full_size_scenario, run_in=0.0), False),
    ]:
        power = estimate_rates(scenario, 1000, rng).significant
        measurement = Measurement(
            f"Power, {name}", f"{power:.1%}", f"plain design {reference_power:.1%}"
        )
        measurements.append(
            replace(measurement, target="as high", met=power >= reference_power)
            if has_target
            else measurement
        )

    scenario = Scenario(run_in=0.7)
    cohort = simulate_cohort(scenario, rng)
    detectable_effect = compute_detectable_effect(np.bincount(cohort.school).tolist(), arm_count=2)
    assert isinstance(detectable_effect, DetectableEffect)
    power = estimate_rates(
        replace(scenario, effect=detectable_effect.with_run_in), 1000, rng
    ).significant
    return [
        *measurements,
        Measurement("Power at the smallest detectable effect", f"{power:.1%}", "planned 80%"),
    ]


def _measure_speed(rng: np.random.Generator) -> Measurement:
    cohort = simulate_cohort(Scenario(school_count=2000, student_count=100_000), rng)
    randomization = assign_arms(cohort.count_ability_groups(), 2, rng)
    outcomes = Outcomes(cohort.school, cohort.untreated, cohort.baseline)
    is_treated = randomization.arm[cohort.school] == 1
    seconds = measure_median_seconds(
        lambda: compare_arms(randomization, outcomes, 1, 0, rng, 10_000)
    )
    reference_seconds = measure_median_seconds(
        lambda: stats.permutation_test(
            (cohort.untreated[is_treated], cohort.untreated[~is_treated]),
            lambda first_sample, second_sample, axis: (
                first_sample.mean(axis) - second_sample.mean(axis)
            ),
            vectorized=True,
            n_resamples=10_000,
            batch=50,
            rng=rng,
        ),
        repeat_count=1,
    )
    return Measurement(
        "10,000 redraws, 100,000 students in 2,000 schools",
        f"{seconds:.3f} s",
        f"scipy.stats.permutation_test {reference_seconds:.1f} s",
        f"{reference_seconds / seconds:.0f}x",
        "10x",
        reference_seconds / seconds >= 10,
    )


def main() -> None:
    rng = np.random.default_rng(choose_seed())
    print_measurements(
        "Simulated trials, 1,000 to a row",
        [*_measure_validity(rng), *_measure_power(rng), _measure_speed(rng)],
    )
