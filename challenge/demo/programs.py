"""Assign the course's example programs to simulated submissions, then judge and diagnose them."""

import random
from collections import defaultdict

import msgspec

from challenge.courses.course_format import CourseDefinition, QuestionDefinition
from challenge.courses.models import Course, Question
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.actions.diagnosis_backlog import diagnose_backlog
from challenge.submissions.models import Diagnosis, Submission
from challenge.submissions.programs import source
from challenge.submissions.programs.sandbox import get_shared_judge
from judge import JudgeUnavailable


def assign_programs(course: Course, definition: CourseDefinition, seed: int) -> None:
    questions_by_slug = {question.slug: question for question in course.questions.all()}
    for question in definition.questions:
        if not question.exam:
            for code, submission_ids in _group_submissions_by_program(
                questions_by_slug[question.slug], question, seed
            ).items():
                Submission.objects.filter(pk__in=submission_ids).update(
                    code=code, digest=source.compute_source_digest(code)
                )
    Diagnosis.objects.filter(submission__course=course).delete()
    diagnose_backlog(course)


def judge_programs(course: Course, enrolment_id: int) -> None:
    """Store real verdicts for `enrolment_id`. Simulated submissions have only a `passed` flag."""
    submissions = course.submissions.filter(enrolment_id=enrolment_id).exclude(code="")
    for question_id, code in set(submissions.values_list("question_id", "code")):
        question = get_catalogue(course).get_body(question_id)
        try:
            verdict = get_shared_judge().judge(code, question.spec)
        except JudgeUnavailable:
            # The demo's reports do not require a sandbox.
            return
        submissions.filter(question_id=question_id, code=code).update(
            stored_verdict=msgspec.to_builtins(verdict), spec_digest=question.spec_digest
        )


def _group_submissions_by_program(
    stored_question: Question, question: QuestionDefinition, seed: int
) -> dict[str, list[int]]:
    """Return the submission ids of `stored_question`, keyed by program source.

    A failed submission gets a wrong program for its diagnosed topic, if `question` has one.
    """
    rng = random.Random(seed)
    ids_by_program = defaultdict(list)
    rows = stored_question.submissions.order_by("pk").values_list(
        "pk", "passed", "diagnosis__topic"
    )
    for submission_id, passed, diagnosed_topic in rows:
        matching_programs = [
            program
            for program in question.wrong
            if program.name.partition(".")[0] == diagnosed_topic
        ]
        code = (
            question.solution if passed else rng.choice(matching_programs or question.wrong).source
        )
        ids_by_program[code].append(submission_id)
    return ids_by_program
