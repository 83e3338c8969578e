from dataclasses import replace

import numpy as np
import pytest

from benchmarks.learner import load_real_attempts
from benchmarks.replay import compute_closed_gap_fraction, compute_coverage_by_policy
from hints.replay import compute_classic_hint_rate, iterate_decisions, replay_policies
from mining.learner.rows import select_rows
from mining.simulation.cohort import simulate
from tests.mining.learner.logs import build_log_from_rows

EXAMPLE_ROWS = [
    *[("ann", "a", False, 10.0 + second) for second in range(4)],
    *[("ann", "b", False, 20.0 + second) for second in range(3)],
    *[("bob", "a", False, 30.0 + second) for second in range(5)],
    ("bob", "a", True, 40.0),
    ("bob", "b", True, 50.0),
    *[("bob", "b", False, 60.0 + second) for second in range(6)],
]


@pytest.fixture(scope="module")
def cohort():
    return simulate(40, seed=5).attempts


def test_replay_matches_manually_computed_coverage():
    # The give-up point is the default, 4. A hint on Ann's last failure on "a" counts as coverage.
    coverage = compute_coverage_by_policy(build_log_from_rows(EXAMPLE_ROWS))
    rates = {name: (policy.hinted, policy.reached) for name, policy in coverage.items()}
    assert rates["none"] == (0, 0)
    assert rates["static"] == rates["classic"] == (2 / 4, 1 / 2)
    assert rates["oracle"] == (2 / 4, 1)
    assert coverage["adaptive"].hinted == 2 / 4


def test_classic_hint_rate_counts_weak_students_and_give_up_point():
    assert compute_classic_hint_rate(build_log_from_rows(EXAMPLE_ROWS), [], 4.5) == 1 / 4
    assert compute_classic_hint_rate(build_log_from_rows(EXAMPLE_ROWS), ["ann"], 4.5) == 3 / 4


def test_decisions_are_independent_of_later_rows(cohort):
    cutoff = len(cohort) // 2
    decisions = {decision for decision in iterate_decisions(cohort) if decision.row < cutoff}
    assert any(decision.adaptive for decision in decisions)
    assert set(iterate_decisions(select_rows(cohort, np.arange(cutoff)))) == decisions


def test_untimed_decisions_are_independent_of_students_later_rows(cohort):
    log = replace(cohort, time=np.full(len(cohort), np.nan))
    row_indices = np.flatnonzero(log.student == np.bincount(log.student).argmax())
    earlier_indices, later_indices = np.array_split(row_indices, 2)
    modified_log = replace(log, passed=log.passed ^ np.isin(np.arange(len(log)), later_indices))
    original_decisions, modified_decisions = (
        {decision for decision in iterate_decisions(attempts) if decision.row in earlier_indices}
        for attempts in (log, modified_log)
    )
    assert original_decisions
    assert original_decisions == modified_decisions


def test_replay_returns_none_for_empty_log_and_undefined_coverage():
    assert replay_policies(build_log_from_rows([])) is None
    result = replay_policies(build_log_from_rows([("ann", "a", True), ("bob", "a", True)]))
    assert {(policy.hinted, policy.reached) for policy in result.policies} == {(0, None)}


@pytest.mark.usefixtures("real_data_directory")
@pytest.mark.parametrize("name", ["itap", "cpack"])
def test_adaptive_closes_third_of_oracle_gap_on_real_logs(name):
    coverage = compute_coverage_by_policy(load_real_attempts(name))
    assert coverage["adaptive"].hinted <= coverage["classic"].hinted
    assert compute_closed_gap_fraction(coverage) >= 1 / 3
    assert coverage["adaptive-live"].hinted == pytest.approx(coverage["classic"].hinted, abs=0.1)


def test_adaptive_triggers_on_day_after_question_release():
    log = simulate(150, seed=1).attempts
    row_days = (log.time - log.time.min()) // 86400
    second_day_triggers = [
        decision.adaptive
        for decision in iterate_decisions(select_rows(log, row_days < 9))
        if decision.failure_count and row_days[decision.row] % 7 == 1
    ]
    assert np.mean(second_day_triggers) > 0.15
