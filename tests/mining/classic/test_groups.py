from dataclasses import replace

import numpy as np
import pytest

from mining.attempts import QuestionFacts
from mining.classic import ability
from mining.classic.pipeline import mine_attempts
from mining.classic.questions import group_by_difficulty, group_by_similarity
from mining.classic.sorting import argsort_stable
from mining.classic.tally import summarize_attempts
from mining.marks import compute_pass_mark
from mining.simulation.cohort import simulate
from mining.simulation.syllabus import generate_syllabus
from tests.mining.classic.logs import build_log


@pytest.mark.parametrize(
    ("failure_count", "expected_mark"), [(0, 10), (4, 10), (5, 9), (24, 6), (25, 5), (99, 5)]
)
def test_pass_mark_drops_by_one_per_five_failures(failure_count, expected_mark):
    assert compute_pass_mark(failure_count) == expected_mark


def test_summarize_attempts_counts_failures_before_first_pass():
    summary = summarize_attempts(
        build_log({"ann": {"a": "xxPxP", "b": "xxx", "c": "Px", "d": "P"}})
    )
    assert summary.passed.tolist() == [True, False, True, True]
    assert summary.failure_count.tolist() == [2, 3, 0, 0]
    assert summary.has_failure.tolist() == [True, True, True, False]


def test_ability_groups_are_ranked_by_pass_count():
    outcomes_by_ability = {"weak": "x x x x", "medium": "P xP x xx", "strong": "P P xP P"}
    histories = {
        f"{label}-{extra_failures}": dict(
            zip("abcd", ("x" * extra_failures + outcomes).split(), strict=True)
        )
        for label, outcomes in outcomes_by_ability.items()
        for extra_failures in range(3)
    }
    assert mine_attempts(build_log(histories)).ability == {
        name: name.split("-")[0] for name in histories
    }


def test_student_without_submissions_is_medium_and_does_not_affect_groups():
    histories = {"ann": {"a": "P", "b": "P"}, "bo": {"a": "x"}}
    ability_by_student = mine_attempts(build_log(histories | {"new": {}})).ability
    assert ability_by_student == {"ann": "strong", "bo": "weak", "new": "medium"}


def test_students_with_equal_pass_counts_are_medium():
    assert set(
        mine_attempts(build_log({"ann": {"a": "P"}, "bo": {"a": "xP"}})).ability.values()
    ) == {"medium"}


def test_extreme_failure_count_does_not_create_singleton_cluster():
    histories = {
        f"{pass_count}-{copy_index}": {
            slug: "P" if index < pass_count else "x" for index, slug in enumerate("abcdef")
        }
        for pass_count in (0, 3, 6)
        for copy_index in range(5)
    }
    histories["6-0"]["a"] = "x" * 900 + "P"
    ability_by_student = mine_attempts(build_log(histories)).ability
    assert [ability_by_student[student_id] for student_id in ("0-1", "3-1", "6-1", "6-0")] == [
        "weak",
        "medium",
        "strong",
        "strong",
    ]


def test_ability_groups_track_skill_and_are_stable_under_sampling(monkeypatch):
    cohort = simulate(4000, seed=1)
    groups = ability.compute_ability_groups(summarize_attempts(cohort.attempts))
    weak_mean_skill, medium_mean_skill, strong_mean_skill = (
        cohort.population.skill[groups == level].mean() for level in range(3)
    )
    assert weak_mean_skill + 0.25 < medium_mean_skill < strong_mean_skill - 0.25
    monkeypatch.setattr(ability, "MAX_FITTED_STUDENTS", 2000)
    assert (
        np.mean(ability.compute_ability_groups(summarize_attempts(cohort.attempts)) == groups) > 0.9
    )


def test_difficulty_depends_on_results_not_order_or_estimate():
    pass_counts = {"first": 1, "second": 10, "third": 5, "fourth": 9}
    histories = {
        str(index): {
            slug: "P" if index < pass_count else "x" for slug, pass_count in pass_counts.items()
        }
        for index in range(10)
    }
    questions = [QuestionFacts("first", (), estimate="easy")]
    assert group_by_difficulty(summarize_attempts(build_log(histories, questions))) == {
        "first": "hard",
        "second": "easy",
        "third": "medium",
        "fourth": "easy",
    }


def test_unattempted_question_keeps_estimated_difficulty():
    questions = [QuestionFacts("new", (), estimate="hard"), QuestionFacts("unrated", ())]
    difficulty_by_slug = group_by_difficulty(
        summarize_attempts(build_log({"ann": {"a": "P", "b": "x"}}, questions))
    )
    assert difficulty_by_slug == {"new": "hard", "unrated": "medium", "a": "easy", "b": "hard"}


def test_similarity_groups_questions_by_shared_topics():
    tags = {"a": "loops lists", "b": "print input", "c": "loops lists sums", "d": "print"}
    questions = tuple(QuestionFacts(slug, tuple(text.split())) for slug, text in tags.items())
    assert group_by_similarity(questions) == {"a": 1, "b": 2, "c": 1, "d": 2}


@pytest.mark.parametrize(("week", "expected_group_count"), [(1, 2), (2, 2), (3, 3), (5, 5)])
def test_similarity_group_count_follows_latest_released_week(week, expected_group_count):
    questions = tuple(
        replace(question, released=question.week <= week)
        for question in generate_syllabus(0).questions
    )
    groups = group_by_similarity(questions)
    assert len(groups) == 5 * week
    assert set(groups.values()) == set(range(1, expected_group_count + 1))


@pytest.mark.parametrize("max_key", [0, 5, 2**62])
def test_argsort_stable_matches_numpy(max_key):
    keys = np.random.default_rng(0).integers(max_key + 1, size=100)
    assert argsort_stable(keys).tolist() == np.argsort(keys, kind="stable").tolist()
