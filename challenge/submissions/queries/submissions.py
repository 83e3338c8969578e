from django.db.models import Max, QuerySet

from challenge.common.sql import fetch_instance
from challenge.courses.models import Enrolment, Question
from challenge.courses.queries.catalogue import QuestionBody, QuestionSummary, get_catalogue
from challenge.submissions.models import Origin, Progress, Run, Status, Submission


def find_submission(submission_id: int) -> Submission | None:
    return fetch_instance(
        Submission, "submissions_submission.id = %s", submission_id, related="course"
    )


def get_submission_question(submission: Submission) -> QuestionBody:
    return get_catalogue(submission.course).get_body(submission.question_id)


def find_progress(enrolment: Enrolment, question: QuestionSummary) -> Progress | None:
    return fetch_instance(
        Progress, "enrolment_id = %s AND question_id = %s", enrolment.pk, question.id
    )


def count_remaining_attempts(enrolment: Enrolment, question: QuestionSummary) -> int | None:
    """Return the remaining attempt count of `enrolment` on `question`, or None if unlimited.

    A judge error does not consume an attempt.
    """
    if not question.exam or enrolment.is_teacher:
        return None
    counted_submissions = enrolment.submissions.filter(question_id=question.id).exclude(
        status=Status.FAULT
    )
    return max(question.attempts - counted_submissions.count(), 0)


def get_progress_by_question(enrolment: Enrolment) -> dict[int, Progress]:
    return {row.question_id: row for row in enrolment.progress.all()}


def get_next_queue_position() -> int:
    """Return one more than the maximum `queue_position` of the unjudged submissions."""
    unjudged_submissions = Submission.objects.filter(passed=None)
    last_position: int = unjudged_submissions.aggregate(last=Max("queue_position", default=0))[
        "last"
    ]
    return last_position + 1


def filter_outdated_submissions(question: Question) -> QuerySet[Submission]:
    """Return site submissions with an outdated `spec_digest`, including judge errors."""
    completed_submissions = question.submissions.filter(status__in=[Status.JUDGED, Status.FAULT])
    return completed_submissions.filter(origin=Origin.SITE).exclude(
        spec_digest=question.spec_digest
    )


def filter_own_submissions(enrolment: Enrolment, question: QuestionSummary) -> QuerySet[Submission]:
    """Return the student's submissions to `question`, newest first."""
    return enrolment.submissions.filter(question_id=question.id).order_by(*Submission.NEWEST_FIRST)


def find_latest_submission(enrolment: Enrolment, question: QuestionSummary) -> Submission | None:
    return filter_own_submissions(enrolment, question).first()


def filter_submission_summaries(
    enrolment: Enrolment, question: QuestionSummary
) -> QuerySet[Submission]:
    return filter_own_submissions(enrolment, question).defer("stored_verdict")


def find_draft_code(enrolment: Enrolment, question: QuestionSummary) -> str | None:
    return enrolment.drafts.filter(question_id=question.id).values_list("code", flat=True).first()


def find_run(enrolment: Enrolment, question: QuestionSummary, run_id: int) -> Run | None:
    return enrolment.runs.filter(pk=run_id, question_id=question.id).first()


def find_source_line(submission_id: int, line_number: int) -> str | None:
    submission = find_submission(submission_id)
    lines = submission.code.split("\n") if submission else []
    return lines[line_number - 1] if 1 <= line_number <= len(lines) else None
