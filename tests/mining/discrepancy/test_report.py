from math import nan

import msgspec
import numpy as np
import pytest

from mining.discrepancy.records import Item
from mining.discrepancy.report import build_discrepancy_report
from mining.discrepancy.results import Report
from mining.discrepancy.scores import collect_scores
from mining.discrepancy.simulation import PAPER_STUDENT_COUNT, simulate_records
from mining.discrepancy.topics import compute_chance_level

LAB = Item("Lab", False, "Lab", ("lists", "loops"))
LOOPS_1, LOOPS_2 = (Item("Exam", True, name, ("loops",)) for name in "12")
LISTS = Item("Exam", True, "3", ("lists",))


def build_group_report(*groups):
    """Build a report from `groups` of (student count, scores common to those students)."""
    return build_discrepancy_report(
        collect_scores(
            (f"{group_index}-{index}", item, score, nan, nan)
            for group_index, (student_count, scores) in enumerate(groups)
            for index in range(student_count)
            for item, score in scores.items()
        )
    )


def build_simulated_report(seed, *arguments, **options):
    return build_discrepancy_report(
        collect_scores(simulate_records(np.random.default_rng(seed), *arguments, **options))
    )


def test_report_matches_manual_computation():
    report = build_group_report(
        (6, {LAB: 0.9, LOOPS_1: 0.2, LOOPS_2: 0.0, LISTS: 0.9}),
        (4, {LAB: 0.5, LOOPS_1: 0.5, LOOPS_2: 0.3, LISTS: 0.7}),
        (1, {LAB: 0.0, LOOPS_1: 1.0, LOOPS_2: 1.0, LISTS: 0.0}),
        (5, {LAB: 1.0}),
    )
    loops_row, lists_row = report.topics
    assert (loops_row.topic, loops_row.students, loops_row.noise) == ("loops", 11, 1)
    assert loops_row.discrepancy == pytest.approx((6 * 0.8 + 4 * 0.1) / 10)
    assert loops_row.discrepancy_all == pytest.approx((6 * 0.8 + 4 * 0.1 + 1) / 11)
    assert (loops_row.low, loops_row.high) == pytest.approx((0.2614, 0.7786), abs=1e-4)
    assert lists_row.discrepancy == pytest.approx(4 * 0.2 / 10)
    assert loops_row.histogram == (0, 0.5, 0, 0, 0, 0, 0, 0, 0.5, 0)
    assert (loops_row.share_over_threshold, loops_row.difficult, lists_row.difficult) == (
        0.5,
        True,
        False,
    )
    assert (report.matrices[0].clusters, report.matrices[0].silhouette) == (2, 1)


def test_missing_score_is_not_treated_as_zero():
    report = build_group_report((3, {LAB: 1, LOOPS_1: 1, LISTS: 1}), (3, {LAB: 1, LOOPS_2: 1}))
    rows = [(row.topic, row.students, row.discrepancy_all) for row in report.topics]
    assert rows == [("lists", 3, 0), ("loops", 6, 0)]
    assert report.leading is None


def test_practice_score_is_taken_at_exam_start_time():
    records = [
        ("passed later", LAB, 0.0, 10, 30),
        ("passed later", LAB, 1.0, 30, nan),
        ("passed later", LISTS, 0.25, 20, nan),
        ("began later", LAB, 1.0, 30, nan),
        ("began later", LISTS, 0.0, 20, nan),
    ]
    report = build_discrepancy_report(collect_scores(records))
    assert [(row.students, row.discrepancy) for row in report.topics] == [(1, 0.25)]
    assert report.practice[0].mean == 1


def test_binary_marks_have_chance_level_of_half():
    assert compute_chance_level(np.array([0.0, 1.0]), np.array([1.0, 0.0])) == 0.5


def test_chance_level_ignores_mean_difference_between_assessments():
    assert compute_chance_level(np.array([0.8, 1.0]), np.array([0.0, 0.4])) == pytest.approx(0.15)


def test_topics_sharing_exam_score_are_indistinguishable():
    total_item = Item("Exam", True, "Total", ("lists", "loops"))
    report = build_group_report((6, {LAB: 1, total_item: 0.5}), (6, {LAB: 0.5, total_item: 0.5}))
    assert [row.examined_with for row in report.topics] == [("loops",), ("lists",)]
    assert all(row.rivals_top for row in report.topics)


def test_report_without_exams_ranks_practice_topics():
    report = build_group_report((2, {LAB: 0.4, Item("Lab 2", False, "x", ("loops",)): 1.0}))
    rows = [(row.topic, row.mean, row.share_under_half) for row in report.practice]
    assert rows == [("lists", 0.4, 1), ("loops", 0.7, 0)]
    assert build_group_report().topics == report.topics == ()


@pytest.mark.parametrize("seed", range(3))
def test_report_recovers_planted_topic_and_students(seed):
    report = build_simulated_report(
        seed,
        penalties_by_topic={"recursion": 0.3},
        high_low_outlier_count=12,
        low_high_outlier_count=8,
    )
    assert len(report.matrices) == 6
    assert [row.topic for row in report.topics if row.rivals_top] == ["recursion"]
    assert report.leading.direction == "exam-below"
    assert {int(entry.student) for entry in report.talk_to[:20]} == set(range(20))
    planted_outliers = [entry for entry in report.outliers if int(entry.student) < 20]
    assert planted_outliers
    assert all(
        outlier.group == ("high-low" if int(outlier.student) < 12 else "low-high")
        for outlier in planted_outliers
    )


@pytest.mark.parametrize("max_mark", [1, 4, 100])
def test_null_cohort_flags_at_most_five_percent(max_mark):
    for seed in range(3):
        report = build_simulated_report(seed, max_lab_mark=max_mark, max_exam_mark=max_mark)
        assert len(report.talk_to) <= 0.05 * PAPER_STUDENT_COUNT


def test_null_cohort_has_no_distinct_top_topic():
    assert sum(row.rivals_top for row in build_simulated_report(1).topics) > 1


def test_report_is_order_independent_and_round_trips_json():
    rng = np.random.default_rng(7)
    records = list(simulate_records(rng, 200, high_low_outlier_count=3))
    report = build_discrepancy_report(collect_scores(records))
    assert (
        build_discrepancy_report(
            collect_scores(records[index] for index in rng.permutation(len(records)))
        )
        == report
    )
    assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report
