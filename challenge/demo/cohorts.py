"""Store a simulated cohort in the database, for the demo and the benchmarks."""

import math
from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np
from django.db import transaction
from django.utils import timezone

from challenge.accounts.actions import get_or_create_school_ids
from challenge.common.bulk import enable_bulk_write_pragmas
from challenge.courses.actions import ensure_students
from challenge.courses.content.topics import format_topic_name, get_builtin_topics
from challenge.courses.models import Classroom, Course, Question
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.actions.recording import (
    ImportedDiagnosis,
    MarkedSubmission,
    record_marked_submissions,
)
from mining.attempts import TopicFacts
from mining.simulation.cohort import Cohort, simulate
from mining.simulation.effects import Effects
from mining.simulation.population import Population
from mining.simulation.syllabus import Syllabus, generate_syllabus

BATCH_SIZE = 20_000


def build_syllabus(course: Course) -> Syllabus:
    catalogue, now = get_catalogue(course), timezone.now()
    return Syllabus(
        tuple(TopicFacts(topic.slug, topic.area) for topic in catalogue.topics.values()),
        tuple(
            question.get_facts(now) for question in catalogue.active_questions if not question.exam
        ),
        tuple(question.get_facts(now) for question in catalogue.active_questions if question.exam),
    )


def create_simulated_course(
    slug: str, student_count: int, seed: int, effects: Effects | None = None
) -> Course:
    """Create a course of generated questions on the built-in topics, and store a full cohort."""
    topics = tuple(TopicFacts(topic.slug, topic.area) for topic in get_builtin_topics())
    syllabus = generate_syllabus(seed, topics)
    course = Course.objects.create(slug=slug, title=f"{student_count:,} simulated students")
    Question.objects.bulk_create(
        Question(
            course=course,
            slug=question_metadata.slug,
            title=format_topic_name(question_metadata.slug),
            week=question_metadata.week,
            topics=list(question_metadata.topics),
            difficulty=question_metadata.estimate or "",
            exam=question_metadata in syllabus.exams,
            opened_by_staff=question_metadata in syllabus.exams,
        )
        for question_metadata in (*syllabus.questions, *syllabus.exams)
    )
    store_cohort(course, simulate(student_count, seed, syllabus, effects))
    return course


@enable_bulk_write_pragmas()
def store_cohort(
    course: Course,
    cohort: Cohort,
    after: float = -math.inf,
    report_progress: Callable[[int, int], None] = lambda done_count, total_count: None,
) -> None:
    """Store the submissions with a timestamp greater than `after`, and enrol missing students."""
    course.is_simulated = True
    course.save(update_fields=["is_simulated"])
    enrolment_ids = np.array(_enrol_population(course, cohort.population))
    questions_by_slug = get_catalogue(course).questions
    practice_attempts, exam_results, syllabus = cohort.attempts, cohort.exams, cohort.syllabus
    question_ids = np.array(
        [
            questions_by_slug[question_metadata.slug].id
            for question_metadata in (*syllabus.questions, *syllabus.exams)
        ]
    )
    student_column = enrolment_ids[np.append(practice_attempts.student, exam_results.student)]
    question_column = question_ids[
        np.append(practice_attempts.question, len(syllabus.questions) + exam_results.question)
    ]
    score_column = np.append(practice_attempts.passed, exam_results.score)
    time_column = np.append(practice_attempts.time, exam_results.time)
    topic_index_column = np.append(practice_attempts.diagnosed, np.full(len(exam_results.time), -1))
    diagnoses_by_topic_index = {
        index: ImportedDiagnosis(
            topic.slug, topic.slug, f"Trouble with {format_topic_name(topic.slug).lower()}"
        )
        for index, topic in enumerate(syllabus.topics)
    }

    # Sort by student, because each batch recomputes the marks of every student in it.
    sorted_indexes = np.lexsort((time_column, student_column))
    sorted_indexes = sorted_indexes[time_column[sorted_indexes] > after]
    for offset in range(0, len(sorted_indexes), BATCH_SIZE):
        batch_indexes = sorted_indexes[offset : offset + BATCH_SIZE]
        columns = (
            column[batch_indexes].tolist()
            for column in (
                student_column,
                question_column,
                score_column,
                time_column,
                topic_index_column,
            )
        )
        submissions = [
            MarkedSubmission(
                enrolment_id,
                question_id,
                score == 1,
                datetime.fromtimestamp(timestamp, UTC),
                score,
                diagnosis=diagnoses_by_topic_index.get(topic_index),
            )
            for enrolment_id, question_id, score, timestamp, topic_index in zip(
                *columns, strict=True
            )
        ]
        record_marked_submissions(course, submissions)
        report_progress(offset + len(batch_indexes), len(sorted_indexes))


@transaction.atomic
def _enrol_population(course: Course, population: Population) -> list[int]:
    """Return the enrolment ids, in the order of `population.ids`."""
    classrooms_by_external_id: dict[str, Classroom] = {}
    if not course.enrolments.filter(external_id=population.ids[0]).exists():
        new_classrooms = _create_classrooms(course, population)
        id_index_pairs = zip(population.ids, population.classroom.tolist(), strict=True)
        classrooms_by_external_id = {
            external_id: new_classrooms[classroom_index]
            for external_id, classroom_index in id_index_pairs
        }
    enrolment_ids = ensure_students(
        course,
        population.ids,
        schools={
            external_id: classroom.school_id
            for external_id, classroom in classrooms_by_external_id.items()
        },
        classrooms={
            external_id: classroom.pk
            for external_id, classroom in classrooms_by_external_id.items()
        },
    )
    return [enrolment_ids[external_id] for external_id in population.ids]


def _create_classrooms(course: Course, population: Population) -> list[Classroom]:
    school_names = [
        f"Simulated school {index + 1:02}" for index in range(population.school.max() + 1)
    ]
    school_ids_by_name = get_or_create_school_ids(school_names)
    index_pairs = set(zip(population.classroom.tolist(), population.school.tolist(), strict=True))
    return Classroom.objects.bulk_create(
        Classroom(
            course=course,
            name=f"Class {index + 1:02}",
            school_id=school_ids_by_name[school_names[school_index]],
        )
        for index, school_index in sorted(index_pairs)
    )
