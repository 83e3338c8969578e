import pytest

from challenge.courses.actions.loading import load_course, read_example_course
from challenge.demo import cohorts
from challenge.nightly.queries.attempts import load_attempts
from mining.classic.pipeline import mine_attempts
from mining.simulation.cohort import DEFAULT_START, SECONDS_PER_WEEK, simulate


def get_sorted_rows(attempts):
    columns = (attempts.time, attempts.student, attempts.question, attempts.diagnosed)
    return sorted(zip(*(column.tolist() for column in columns), attempts.passed, strict=True))


def test_store_cohort_in_two_calls_round_trips_attempts(monkeypatch, db):
    monkeypatch.setattr(cohorts, "BATCH_SIZE", 300)
    course = load_course(read_example_course()).course
    syllabus, split_time = cohorts.build_syllabus(course), DEFAULT_START + SECONDS_PER_WEEK
    cohort = simulate(60, 0, syllabus)
    cohorts.store_cohort(course, simulate(60, 0, syllabus, until=split_time))
    cohorts.store_cohort(course, cohort, after=split_time)

    attempts = load_attempts(course)
    assert get_sorted_rows(attempts) == get_sorted_rows(cohort.attempts)
    assert mine_attempts(attempts) == mine_attempts(cohort.attempts)
    scores = course.submissions.filter(question__exam=True).values_list("score", flat=True)
    assert sum(scores) == pytest.approx(cohort.exams.score.sum())
    assert course.enrolments.values("school").distinct().count() == 5


def test_create_simulated_course_sets_is_simulated(db):
    course = cohorts.create_simulated_course("trial", 10, seed=0)
    course.refresh_from_db()
    assert course.is_simulated
    assert (course.questions.count(), course.enrolments.count()) == (35, 10)
