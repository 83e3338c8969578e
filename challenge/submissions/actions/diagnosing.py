"""Store a diagnosis for each failed submission, asynchronously from judging."""

import logging

from django.db.models import QuerySet
from django.utils import timezone

from challenge.common.sqlite import insert_if_valid
from challenge.courses.queries.catalogue import QuestionBody
from challenge.jobs import Queue, enqueue_task
from challenge.submissions.diagnosis.columns import (
    compute_search_columns,
)
from challenge.submissions.models import Diagnosis
from challenge.submissions.queries.diagnoses import (
    analyze_submission,
    can_be_diagnosed,
    find_cached_search_columns,
    find_diagnosis,
    is_live_queue_overloaded,
    is_outdated,
    is_search_queue_overloaded,
    is_searching,
)
from challenge.submissions.queries.submissions import find_submission
from judge import JudgeFault

logger = logging.getLogger(__name__)


def ensure_static_diagnosis(submission_id: int) -> Diagnosis | None:
    """Return the diagnosis, creating it by static analysis if missing. Executes no program."""
    if diagnosis := find_diagnosis(submission_id):
        return diagnosis
    submission = find_submission(submission_id)
    if not (submission and can_be_diagnosed(submission)):
        return None
    new_diagnosis = Diagnosis(submission=submission, **analyze_submission(submission))
    # The insert fails after a concurrent insert, or if the student was erased.
    return new_diagnosis if insert_if_valid(new_diagnosis) else find_diagnosis(submission_id)


def request_current_search(submission_id: int, question: QuestionBody) -> Diagnosis | None:
    """Request a search for `submission_id`, first deleting a diagnosis outdated by `question`."""
    diagnosis = request_search(submission_id)
    if diagnosis is None or not is_outdated(diagnosis, question):
        return diagnosis
    Diagnosis.objects.filter(pk=submission_id, spec_digest=diagnosis.spec_digest).delete()
    return request_search(submission_id)


def request_search(submission_id: int) -> Diagnosis | None:
    """Queue a search if capacity allows, and return the current diagnosis. See `is_searching`."""
    diagnosis = ensure_static_diagnosis(submission_id)
    if not diagnosis or diagnosis.searched or is_searching(diagnosis) or is_live_queue_overloaded():
        return diagnosis
    if not (submission := find_submission(submission_id)):
        return None
    diagnosis_queryset = _filter_unchanged_diagnosis(diagnosis)
    if cached_columns := find_cached_search_columns(submission):
        diagnosis_queryset.update(searched=True, **cached_columns)
    elif not is_search_queue_overloaded() and diagnosis_queryset.update(
        search_requested_at=timezone.now()
    ):
        enqueue_task("submissions.search", submission_id, queue=Queue.DIAGNOSIS)
    return find_diagnosis(submission_id)


def execute_search(submission_id: int) -> None:
    diagnosis, submission = find_diagnosis(submission_id), find_submission(submission_id)
    if not (diagnosis and submission and is_searching(diagnosis)):
        return
    columns = find_cached_search_columns(submission)
    if columns is None and not is_live_queue_overloaded():
        try:
            columns = compute_search_columns(submission)
        except JudgeFault as error:
            logger.warning("Could not search submission %d: %s", submission_id, error)
    if columns is None:
        _filter_unchanged_diagnosis(diagnosis).update(search_requested_at=None)
    else:
        _filter_unchanged_diagnosis(diagnosis).update(searched=True, **columns)


def _filter_unchanged_diagnosis(diagnosis: Diagnosis) -> QuerySet[Diagnosis]:
    """Return the row of `diagnosis`, unless another request or a rejudge has modified it."""
    return Diagnosis.objects.filter(
        pk=diagnosis.pk, search_requested_at=diagnosis.search_requested_at
    )
