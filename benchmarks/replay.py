"""Measure each hint policy's coverage by replaying real logs."""

import numpy as np

from benchmarks.learner import load_real_attempts
from benchmarks.measurement import Measurement, choose_seed, print_measurements
from hints.replay import PolicyCoverage, replay_policies
from mining.attempts import Attempts
from mining.learner.rows import select_rows

SUBSAMPLE_COUNT = 20


def compute_coverage_by_policy(attempts: Attempts) -> dict[str, PolicyCoverage]:
    result = replay_policies(attempts)
    return (
        {policy_coverage.name: policy_coverage for policy_coverage in result.policies}
        if result
        else {}
    )


def compute_closed_gap_fraction(coverage_by_policy: dict[str, PolicyCoverage]) -> float:
    classic_coverage, adaptive_coverage, oracle_coverage = (
        coverage_by_policy[name].reached or 0 for name in ("classic", "adaptive", "oracle")
    )
    return (adaptive_coverage - classic_coverage) / (oracle_coverage - classic_coverage)


def main() -> None:
    rng, measurements = np.random.default_rng(choose_seed()), []
    for dataset_name in ("itap", "cpack"):
        attempts = load_real_attempts(dataset_name)
        coverage_by_policy = compute_coverage_by_policy(attempts)
        measurements += [
            Measurement(
                f"{dataset_name}: {policy_coverage.name}",
                f"hinted {policy_coverage.hinted:.1%}, reached {policy_coverage.reached:.1%}",
            )
            for policy_coverage in coverage_by_policy.values()
        ]
        closed_fraction = compute_closed_gap_fraction(coverage_by_policy)
        label = f"{dataset_name}: gap from classic to the oracle closed"
        measurements.append(
            Measurement(
                label, f"{closed_fraction:.0%}", target=">= 33%", met=closed_fraction >= 1 / 3
            )
        )
        student_masks = [rng.random(len(attempts.students)) < 0.5 for _ in range(SUBSAMPLE_COUNT)]
        closed_fractions = [
            compute_closed_gap_fraction(
                compute_coverage_by_policy(select_rows(attempts, student_mask[attempts.student]))
            )
            for student_mask in student_masks
        ]
        summary = (
            f"mean {np.mean(closed_fractions):.0%}, "
            f"from {min(closed_fractions):.0%} to {max(closed_fractions):.0%}"
        )
        measurements.append(
            Measurement(
                f"{dataset_name}: the same in {SUBSAMPLE_COUNT} random halves of the class", summary
            )
        )
    print_measurements("Replay", measurements)
