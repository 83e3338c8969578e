"""Determine the questions and weeks that an experiment's outcomes cover."""

from datetime import datetime, timedelta

from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.experiments.models import Experiment, Measure
from challenge.experiments.results import OutcomeScope
from challenge.submissions.queries.committed import get_uncommitted_question_ids

WEEK = timedelta(weeks=1)
# A last week shorter than this is merged into the previous week.
MIN_LAST_WEEK_DURATION = timedelta(days=1)


def get_counted_questions(experiment: Experiment, until: datetime) -> list[QuestionSummary]:
    """Return the questions released between the run-in and `until`, or open with no date."""
    run_in_end, last_instant = experiment.run_in_ends_at, until - timedelta.resolution
    uncommitted_ids = get_uncommitted_question_ids(experiment.course)
    return [
        question
        for question in get_catalogue(experiment.course).questions.values()
        if question.is_released(last_instant)
        and (question.opens is None or run_in_end <= question.opens)
        and (question.closes is None or run_in_end < question.closes)
        and question.id not in uncommitted_ids
    ]


def describe_missing_outcome(experiment: Experiment, ends_at: datetime) -> str | None:
    """Return an error message if no question for `experiment.outcome` counts before `ends_at`."""
    needs_exam = experiment.outcome == Measure.EXAM
    if any(question.exam == needs_exam for question in get_counted_questions(experiment, ends_at)):
        return None
    kind = "exam" if needs_exam else "practice"
    advice = " An exam counts only if it is open or has an opening date." if needs_exam else ""
    return f"No {kind} question is released between the run-in and the end.{advice}"


def get_week_starts(experiment: Experiment, until: datetime) -> list[datetime]:
    assert experiment.drawn_at is not None
    max_week_count = (until - experiment.starts_at) // WEEK + 1
    start_times = (experiment.run_in_ends_at + WEEK * week for week in range(1, max_week_count + 1))
    return [
        experiment.drawn_at,
        *(
            start_time
            for start_time in start_times
            if experiment.drawn_at < start_time <= until - MIN_LAST_WEEK_DURATION
        ),
    ]


def get_outcome_scope(experiment: Experiment, until: datetime) -> OutcomeScope:
    questions = get_counted_questions(experiment, until)
    practice_ids = tuple(question.id for question in questions if not question.exam)
    exam_ids = tuple(question.id for question in questions if question.exam)
    week_count = len(get_week_starts(experiment, until))
    return OutcomeScope(week_count, len(practice_ids), len(exam_ids), practice_ids, exam_ids)
