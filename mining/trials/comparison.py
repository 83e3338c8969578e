"""Compare an arm with the control: effect, permutation p-value and confidence interval."""

import math
from dataclasses import dataclass

import numpy as np

from mining.arrays import Floats, Integers
from mining.trials.assignment import Randomization
from mining.trials.permutations import generate_permutations
from mining.trials.results import ALPHA, ArmSummary, Comparison, Difference, InsufficientData

MAX_PERMUTATIONS = 10_000
MIN_PERMUTATIONS = 2_000
MAX_UNIT_PERMUTATIONS = 100_000_000
# With fewer units, a unit-level baseline covariate reduces precision.
MIN_UNITS_FOR_UNIT_BASELINE = 20
EPSILON = 1e-9


@dataclass(frozen=True)
class Outcomes:
    """One row per student. NaN marks a missing value."""

    unit: Integers
    """Indices into the randomization's units."""
    value: Floats
    baseline: Floats | None = None


def summarize_arm(randomization: Randomization, outcomes: Outcomes, arm_index: int) -> ArmSummary:
    row_mask = (randomization.arm[outcomes.unit] == arm_index) & ~np.isnan(outcomes.value)
    values = outcomes.value[row_mask]
    return ArmSummary(
        students=len(values),
        units=len(np.unique(outcomes.unit[row_mask])),
        mean=float(values.mean()) if len(values) else None,
        sd=float(values.std(ddof=1)) if len(values) > 1 else None,
    )


def compare_arms(
    randomization: Randomization,
    outcomes: Outcomes,
    arm_index: int,
    control_index: int,
    rng: np.random.Generator,
    permutation_count: int | None = None,
) -> Comparison:
    """Compare `arm_index` with `control_index`. Exclude missing outcomes, but not baselines."""
    student_arms = randomization.arm[outcomes.unit]
    row_mask = np.isin(student_arms, (arm_index, control_index)) & ~np.isnan(outcomes.value)
    unit_indices = outcomes.unit[row_mask]
    outcome_values = outcomes.value[row_mask]
    is_treated = student_arms[row_mask] == arm_index
    if not len(outcome_values):
        return InsufficientData("There are no results to compare.")
    if is_treated.all() or not is_treated.any():
        return InsufficientData("One of the arms has no results.")
    unadjusted_effect = float(
        outcome_values[is_treated].mean() - outcome_values[~is_treated].mean()
    )
    if not np.ptp(outcome_values):
        return InsufficientData("Every student has the same result.", unadjusted_effect)

    basis = _build_covariate_basis(
        unit_indices, None if outcomes.baseline is None else outcomes.baseline[row_mask]
    )
    residuals = np.column_stack([outcome_values - outcome_values.mean(), is_treated])
    residuals -= basis @ (basis.T @ residuals)
    covariance, arm_variance = residuals[is_treated].sum(axis=0)
    if arm_variance < EPSILON * len(outcome_values):
        return InsufficientData("The baseline alone tells the arms apart.", unadjusted_effect)
    if np.abs(residuals[:, 0]).max() < EPSILON * np.ptp(outcome_values):
        return InsufficientData(
            "The baseline alone gives every student's result.", unadjusted_effect
        )
    effect = float(covariance / arm_variance)

    columns = (*residuals.T, np.ones(len(outcome_values)), *basis.T)
    unit_totals = np.array(
        [np.bincount(unit_indices, column, len(randomization.arm)) for column in columns], float
    ).T
    sample_size = permutation_count or min(
        MAX_PERMUTATIONS, max(MIN_PERMUTATIONS, MAX_UNIT_PERMUTATIONS // len(randomization.arm))
    )
    permutations = generate_permutations(
        randomization, arm_index, control_index, unit_totals, sample_size, rng
    )
    p_value, lower_bound, upper_bound = _run_permutation_test(
        permutations.totals, effect, arm_variance, float(outcome_values.std())
    )
    if math.isinf(lower_bound) or math.isinf(upper_bound):
        reason = "So few were assigned that no result, however large, could rule out chance."
        return InsufficientData(reason, effect)

    control_mean = float(outcome_values[~is_treated].mean())
    within_sum_of_squares = sum(
        arm_values.var() * len(arm_values)
        for arm_values in (outcome_values[is_treated], outcome_values[~is_treated])
    )
    pooled_sd = math.sqrt(within_sum_of_squares / (len(outcome_values) - 2))
    return Difference(
        effect=effect,
        low=lower_bound,
        high=upper_bound,
        p=p_value,
        p_corrected=p_value,
        relative=effect / control_mean if control_mean > 0 else None,
        standardised=effect / pooled_sd if pooled_sd > EPSILON * abs(effect) else None,
        adjusted=basis.shape[1] > 1,
        draws=len(permutations.totals) - (not permutations.exhaustive),
        exhaustive=permutations.exhaustive,
    )


def _build_covariate_basis(unit_indices: Integers, baseline: Floats | None) -> Floats:
    """Return an orthonormal basis for the intercept, baseline, missingness and unit mean."""
    columns = [np.ones(len(unit_indices))]
    if baseline is not None and (has_baseline := ~np.isnan(baseline)).any():
        centred_baseline = np.where(has_baseline, baseline - baseline[has_baseline].mean(), 0)
        centred_baseline /= np.abs(centred_baseline).max() or 1
        columns += [centred_baseline, (~has_baseline).astype(np.float64)]
        if len(np.unique(unit_indices)) >= MIN_UNITS_FOR_UNIT_BASELINE:
            unit_mean = np.bincount(unit_indices, centred_baseline) / np.maximum(
                np.bincount(unit_indices, has_baseline), 1
            )
            columns.append(unit_mean[unit_indices])
    basis, singular_values, _ = np.linalg.svd(np.column_stack(columns), full_matrices=False)
    return np.asarray(basis[:, singular_values > EPSILON * singular_values[0]], dtype=np.float64)


def _run_permutation_test(
    totals: Floats, effect: float, arm_variance: float, scale: float
) -> tuple[float, float, float]:
    """Return the two-sided p-value for zero effect and the inverted test's interval bounds.

    The statistic orders permutations as the regression t-statistic does. After subtracting a
    hypothesized effect `e` from treated students, it is `intercept - e * slope`. Each permutation
    is therefore at least as extreme as the observed one on an interval of `e`, and the confidence
    bounds are quantiles of those intervals' endpoints.
    """
    variance = totals[:, 2] - (totals[:, 3:] ** 2).sum(axis=1)
    # The statistic is undefined if an arm has no outcomes. Count that case as extreme.
    is_undefined = variance < EPSILON * (totals[:, 2] + 1)
    intercepts, slopes = totals[:, :2].T / np.sqrt(
        np.where(is_undefined, 1, variance) * arm_variance
    )
    is_always_extreme = is_undefined | (np.abs(slopes) > 1 - EPSILON)
    p_value = float(
        np.mean(is_always_extreme | (np.abs(intercepts) >= abs(effect) - EPSILON * scale))
    )

    intercepts, slopes = intercepts[~is_always_extreme], slopes[~is_always_extreme]
    bounds = np.sort(
        [(effect - intercepts) / (1 - slopes), (effect + intercepts) / (1 + slopes)], axis=0
    )
    tail_count = math.floor(ALPHA * len(totals)) - int(is_always_extreme.sum())
    if tail_count < 0:
        return p_value, -math.inf, math.inf
    return (
        p_value,
        float(np.sort(bounds[0])[tail_count]),
        float(np.sort(bounds[1])[-1 - tail_count]),
    )
