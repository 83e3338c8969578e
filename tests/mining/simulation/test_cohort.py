import numpy as np
import pytest

from mining.attempts import QuestionFacts, TopicFacts
from mining.simulation.cohort import DEFAULT_START, SECONDS_PER_WEEK, simulate
from mining.simulation.effects import Effects, Treatment
from mining.simulation.syllabus import Syllabus, generate_syllabus

SECOND_WEEK_START_TIME = DEFAULT_START + SECONDS_PER_WEEK


@pytest.fixture(scope="module")
def cohort():
    return simulate(3000, seed=0)


def get_rows(cohort, cutoff_time=np.inf):
    practice_attempts, exams = cohort.attempts, cohort.exams
    tables = [
        (
            practice_attempts.time,
            practice_attempts.student,
            practice_attempts.question,
            practice_attempts.passed,
            practice_attempts.diagnosed,
        ),
        (exams.time, exams.student, exams.question, exams.score),
    ]
    return [np.column_stack(table)[table[0] < cutoff_time].tolist() for table in tables]


def test_simulate_is_deterministic_per_seed():
    assert (
        get_rows(simulate(50, seed=1))
        == get_rows(simulate(50, seed=1))
        != get_rows(simulate(50, seed=2))
    )


def test_submission_volume_matches_paper_and_is_time_ordered(cohort):
    assert 20 < len(cohort.attempts) / 3000 < 28
    assert np.all(np.diff(cohort.attempts.time) >= 0)


def test_submissions_stop_after_pass_or_give_up(cohort):
    attempts = cohort.attempts
    last_outcomes = {}
    for *pair, passed in zip(attempts.student, attempts.question, attempts.passed, strict=True):
        assert not last_outcomes.get(tuple(pair))
        last_outcomes[tuple(pair)] = passed
    assert 0.6 < np.mean(list(last_outcomes.values())) < 0.9


def test_active_student_count_decreases_weekly(cohort):
    row_weeks = (cohort.attempts.time - DEFAULT_START) // SECONDS_PER_WEEK
    active_counts = [
        len(set(cohort.attempts.student[row_weeks == week_index])) for week_index in range(5)
    ]
    assert active_counts == sorted(active_counts, reverse=True)
    assert 0 < active_counts[-1] < 0.6 * active_counts[0]


def test_schools_vary_in_size_and_skill_and_nest_classes():
    population = simulate(
        3000, seed=0, school_count=30, effects=Effects(intraclass_correlation=0.3)
    ).population
    sizes = np.bincount(population.school)
    assert len(sizes) == 30
    assert sizes.max() > 3 * sizes.min() > 0
    assert 0.15 < np.var(np.bincount(population.school, population.skill) / sizes) < 0.5
    assert (
        len(set(zip(population.school, population.classroom, strict=True)))
        == population.classroom.max() + 1
    )
    assert np.bincount(population.classroom).max() <= 25


def test_diagnosed_topic_belongs_to_failed_question(cohort):
    attempts = cohort.attempts
    assert np.all(attempts.diagnosed[attempts.passed] == -1)
    for question_index, topic_index in set(zip(attempts.question, attempts.diagnosed, strict=True)):
        assert (
            topic_index == -1
            or attempts.topics[topic_index].slug in attempts.questions[question_index].topics
        )


def test_treatment_affects_only_treated_students_after_week_one(cohort):
    treated_cohort = simulate(
        3000, 0, effects=Effects(treatment=Treatment(cohort.population.ids[::2]))
    )
    assert get_rows(treated_cohort, SECOND_WEEK_START_TIME) == get_rows(
        cohort, SECOND_WEEK_START_TIME
    )
    pass_count_increase = np.subtract(
        *(
            np.bincount(log.student[log.passed], minlength=3000)
            for log in (treated_cohort.attempts, cohort.attempts)
        )
    )
    assert pass_count_increase[::2].mean() > 0.3
    assert not pass_count_increase[1::2].any()


def test_until_truncates_log_without_changing_rows(cohort):
    assert get_rows(simulate(3000, seed=0, until=SECOND_WEEK_START_TIME)) == get_rows(
        cohort, SECOND_WEEK_START_TIME
    )


def test_exam_gap_affects_only_planted_topic(cohort):
    topic = cohort.syllabus.exams[0].topics[0]
    exams = simulate(3000, seed=0, effects=Effects(exam_gap_topic=topic)).exams
    is_on_topic = np.array([topic in exam.topics for exam in cohort.syllabus.exams])[exams.question]
    score_decrease = cohort.exams.score - exams.score
    assert score_decrease[is_on_topic].mean() > 0.3
    assert not score_decrease[~is_on_topic].any()


def test_outliers_have_opposite_practice_and_exam_results():
    cohort = simulate(200, seed=0, effects=Effects(high_low_outliers=3, low_high_outliers=2))
    outlier_labels, attempts, exams = cohort.population.outlier, cohort.attempts, cohort.exams
    assert sorted(outlier_labels[outlier_labels != 0]) == [-1, -1, 1, 1, 1]
    for sign in (1, -1):
        practice_pass_rate = attempts.passed[outlier_labels[attempts.student] == sign].mean()
        assert (
            sign * (practice_pass_rate - exams.score[outlier_labels[exams.student] == sign].mean())
            > 0.5
        )


def test_simulate_accepts_untagged_questions_and_no_exams():
    questions = (QuestionFacts("a", ()), QuestionFacts("b", ("loops",)))
    cohort = simulate(20, 0, Syllabus((TopicFacts("loops", "flow"),), questions))
    assert set(cohort.attempts.question) == {0, 1}
    assert len(cohort.exams.time) == 0


def test_generated_syllabus_covers_every_topic():
    syllabus = generate_syllabus(0)
    assert len({topic for question in syllabus.questions for topic in question.topics}) == 43
