"""A seeded simulation of a cohort taking a course, for the demo, tests and benchmarks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from mining.attempts import Attempts, QuestionFacts
from mining.simulation.effects import Effects
from mining.simulation.population import Population, sample_population
from mining.simulation.syllabus import Syllabus, generate_syllabus

SECONDS_PER_DAY = 24 * 60 * 60
SECONDS_PER_WEEK = 7 * SECONDS_PER_DAY
DEFAULT_START = 1_767_571_200.0
"""Monday 5 January 2026, UTC. Practice is on days 1 to 5 of each week, and exams on day 6."""
EXAM_CASE_COUNT = 5

# Terms of the log-odds that a submission or an exam case passes.
DIFFICULTY_LOG_ODDS = {"easy": 1.0, "medium": 0.1, "hard": -0.8}
WEAK_TOPIC_PENALTY = 1.2
EXAM_LOG_ODDS = 1.2
EXAM_TOPIC_PENALTY = 3.0

MEAN_ATTEMPT_LIMIT = 5.0
WEAK_TOPIC_WEIGHT = 12.0
"""The sampling weight of a weak topic as a failure's cause. Other topics have weight 1."""
UNDIAGNOSED_RATE = 0.1

Columns = tuple[NDArray[Any], ...]


@dataclass(frozen=True)
class ExamAttempts:
    """One submission per student and attempted exam question."""

    student: NDArray[np.int32]
    question: NDArray[np.int32]
    """Indices into `Syllabus.exams`."""
    score: NDArray[np.float64]
    """The fraction of cases passed."""
    time: NDArray[np.float64]


@dataclass(frozen=True)
class Cohort:
    syllabus: Syllabus
    population: Population
    attempts: Attempts
    """Practice submissions in chronological order. `diagnosed` is each failure's true topic."""
    exams: ExamAttempts


def simulate(
    students: int,
    seed: int,
    syllabus: Syllabus | None = None,
    effects: Effects | None = None,
    *,
    school_count: int | None = None,
    start: float = DEFAULT_START,
    until: float = np.inf,
) -> Cohort:
    """Simulate a cohort of size `students` whose first week opens at `start`.

    `until` truncates the log without changing earlier rows.
    """
    syllabus, effects = syllabus or generate_syllabus(seed), effects or Effects()
    rng = np.random.default_rng([seed, 0])
    population = sample_population(rng, students, school_count, syllabus.topics, effects)
    treated_ids = set(effects.treatment.students if effects.treatment else ())
    is_treated = np.array([student_indices in treated_ids for student_indices in population.ids])
    simulator = _Simulator(syllabus, effects, population, is_treated, seed, start)
    practice_columns = [
        simulator.simulate_practice(index) for index in range(len(syllabus.questions))
    ]
    exam_columns = [simulator.simulate_exam(index) for index in range(len(syllabus.exams))]
    timestamps, student_indices, question_indices, passed, topic_indices = _merge_by_time(
        practice_columns, "f8 i4 i4 ? i4", until
    )
    attempts = Attempts(
        population.ids,
        syllabus.questions,
        syllabus.topics,
        student_indices,
        question_indices,
        passed,
        timestamps,
        topic_indices,
    )
    timestamps, student_indices, question_indices, scores = _merge_by_time(
        exam_columns, "f8 i4 i4 f8", until
    )
    return Cohort(
        syllabus,
        population,
        attempts,
        ExamAttempts(student_indices, question_indices, scores, timestamps),
    )


@dataclass(frozen=True)
class _Simulator:
    """Uses an independent random stream per question, so a treatment cannot alter earlier weeks."""

    syllabus: Syllabus
    effects: Effects
    population: Population
    treated: NDArray[np.bool_]
    seed: int
    start: float

    def simulate_practice(self, question_index: int) -> Columns:
        question, population = self.syllabus.questions[question_index], self.population
        rng = np.random.default_rng([self.seed, 1, question_index])
        topic_indices = self._get_topic_columns(question)
        is_enrolled = population.active_weeks >= question.week
        participant_indices = np.flatnonzero(
            is_enrolled & (rng.random(len(is_enrolled)) < population.participation_rate)
        )
        is_weak = population.weak_at[participant_indices][:, topic_indices]
        log_odds = (
            population.skill[participant_indices]
            + DIFFICULTY_LOG_ODDS[question.estimate or "medium"]
            + rng.normal(0, 0.2)
            - WEAK_TOPIC_PENALTY * is_weak.sum(axis=1)
            + self._get_treatment_effect(question, is_exam=False)[participant_indices]
        )
        # Sample a geometric failure count, before applying the attempt limit.
        failures_before_pass = np.floor(
            rng.exponential(size=len(participant_indices)) / np.logaddexp(0, log_odds)
        )
        attempt_limits = 1 + rng.poisson(
            rng.gamma(2, (MEAN_ATTEMPT_LIMIT - 1) / 2, len(participant_indices))
        )
        submission_counts = np.minimum(failures_before_pass + 1, attempt_limits).astype(np.intp)
        start_times = self._get_release_time(question) + rng.uniform(
            0, 5 * SECONDS_PER_DAY, len(participant_indices)
        )
        interval_seconds = rng.uniform(60, 360, len(participant_indices))

        row_participant_indices = np.repeat(np.arange(len(participant_indices)), submission_counts)
        attempt_indices = (
            np.arange(len(row_participant_indices))
            - (np.cumsum(submission_counts) - submission_counts)[row_participant_indices]
        )
        passed = attempt_indices == failures_before_pass[row_participant_indices]
        timestamps = start_times[row_participant_indices] + interval_seconds[
            row_participant_indices
        ] * (attempt_indices + rng.uniform(0, 0.8, len(row_participant_indices)))
        failure_topic_indices = np.where(
            passed, -1, _sample_failure_topics(rng, topic_indices, is_weak[row_participant_indices])
        )
        return (
            np.round(timestamps),
            participant_indices[row_participant_indices],
            np.full(len(row_participant_indices), question_index),
            passed,
            failure_topic_indices,
        )

    def simulate_exam(self, exam_index: int) -> Columns:
        question, population = self.syllabus.exams[exam_index], self.population
        # Seed attendance by week, so that a student attempts all of an exam's questions or none.
        attendance_samples = np.random.default_rng([self.seed, 2, question.week]).random(
            len(population.ids)
        )
        is_enrolled = population.active_weeks >= question.week
        participant_indices = np.flatnonzero(
            is_enrolled & (attendance_samples < np.sqrt(population.participation_rate))
        )
        rng = np.random.default_rng([self.seed, 3, exam_index])
        log_odds = (
            population.exam_skill[participant_indices]
            + EXAM_LOG_ODDS
            + DIFFICULTY_LOG_ODDS[question.estimate or "medium"]
            - WEAK_TOPIC_PENALTY
            * population.weak_at[participant_indices][:, self._get_topic_columns(question)].sum(
                axis=1
            )
            - EXAM_TOPIC_PENALTY * (self.effects.exam_gap_topic in question.topics)
            + self._get_treatment_effect(question, is_exam=True)[participant_indices]
        )
        case_results = (
            rng.random((len(participant_indices), EXAM_CASE_COUNT)) < expit(log_odds)[:, None]
        )
        timestamps = (
            self._get_release_time(question)
            + 5.5 * SECONDS_PER_DAY
            + rng.uniform(0, 3600, len(participant_indices))
        )
        return (
            np.round(timestamps),
            participant_indices,
            np.full(len(participant_indices), exam_index),
            case_results.mean(axis=1),
        )

    def _get_release_time(self, question: QuestionFacts) -> float:
        return self.start + (question.week - 1) * SECONDS_PER_WEEK

    def _get_topic_columns(self, question: QuestionFacts) -> list[int]:
        return [
            index
            for index, topic in enumerate(self.syllabus.topics)
            if topic.slug in question.topics
        ]

    def _get_treatment_effect(
        self, question: QuestionFacts, *, is_exam: bool
    ) -> NDArray[np.float64]:
        treatment = self.effects.treatment
        if treatment is None or question.week < treatment.from_week:
            return np.zeros(len(self.treated))
        return np.where(self.treated, treatment.exam if is_exam else treatment.practice, 0.0)


def _sample_failure_topics(
    rng: np.random.Generator, topic_indices: list[int], is_weak: NDArray[np.bool_]
) -> NDArray[np.intp]:
    if not topic_indices:
        return np.full(len(is_weak), -1)
    cumulative_weights = np.cumsum(np.where(is_weak, WEAK_TOPIC_WEIGHT, 1), axis=1)
    sampled_indices = (
        cumulative_weights < rng.random((len(is_weak), 1)) * cumulative_weights[:, -1:]
    ).sum(axis=1)
    return np.where(
        rng.random(len(is_weak)) < UNDIAGNOSED_RATE, -1, np.array(topic_indices)[sampled_indices]
    )


def _merge_by_time(tables: list[Columns], dtypes: str, end_time: float) -> Columns:
    """Concatenate `tables`, sort by the time in column 0 and drop rows after `end_time`."""
    columns = [
        np.concatenate([np.empty(0, dtype), *(table[index] for table in tables)], dtype=dtype)
        for index, dtype in enumerate(dtypes.split())
    ]
    order = np.argsort(columns[0], kind="stable")[: np.count_nonzero(columns[0] <= end_time)]
    return tuple(column[order] for column in columns)
