"""Validity checks on an experiment's results: balance, drop-out and contamination."""

from dataclasses import dataclass

from challenge.experiments.results import Results

# In standard deviations. Above this value, the estimate depends heavily on baseline adjustment.
MAX_BASELINE_DIFFERENCE = 0.25


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    text: str


def run_checks(results: Results) -> list[Check]:
    return [_check_balance(results), _check_drop_out(results), _check_contamination(results)]


def _check_balance(results: Results) -> Check:
    baseline_differences = [
        abs(difference)
        for arm in results.arms[1:]
        if (difference := arm.balance.baseline_gap) is not None
    ]
    if not baseline_differences:
        return Check("Balance", False, "The run-in marks are too few or too alike to check.")
    is_balanced = max(baseline_differences) <= MAX_BASELINE_DIFFERENCE
    prefix = "The arms started level" if is_balanced else "The arms did not start level"
    text = (
        f"{prefix}: their run-in marks differ by up to "
        f"{max(baseline_differences):.2f} standard deviations."
    )
    return Check("Balance", is_balanced, text)


def _check_drop_out(results: Results) -> Check:
    descriptions = {
        "inactive": "made no submission after the draw",
        "left_study": "declined or withdrew",
    }
    significant_outcomes = [
        descriptions[finding.outcome]
        for finding in results.drop_out
        if any(
            contrast.difference and contrast.difference.significant
            for contrast in finding.contrasts
        )
    ]
    if significant_outcomes:
        text = (
            "The arms differ by more than chance in how many "
            f"{', and '.join(significant_outcomes)}."
        )
        return Check("Drop-out", False, text)
    return Check("Drop-out", True, "There is no sign that one arm lost more students than another.")


def _check_contamination(results: Results) -> Check:
    contaminated_count = sum(arm.hints.contaminated for arm in results.arms)
    moved_count = sum(arm.moved for arm in results.arms)
    if not (contaminated_count or moved_count):
        text = "Nobody saw another arm's hints on the site, or moved in with another arm."
        return Check("Contamination", True, text)
    text = (
        f"Students who saw another arm's hints: {contaminated_count:,}. Students who "
        "moved to a school or "
        f"class in another arm: {moved_count:,}. All are counted in the arm they were first given."
    )
    return Check("Contamination", False, text)
