"""Stored and unsaved diagnoses, and the queue depths that limit searches."""

import logging
from datetime import timedelta
from typing import Any

from django.db import connection
from django.utils import timezone

from challenge.common.sql import fetch_instance, fetch_rows
from challenge.courses.queries.catalogue import QuestionBody
from challenge.submissions.diagnosis.columns import (
    FINDING_KEYS,
    compute_question_digest,
    compute_search_columns,
    compute_static_columns,
    get_current_verdict,
)
from challenge.submissions.models import Diagnosis, HintDecision, Submission
from challenge.submissions.queries.submissions import get_submission_question
from judge import JudgeFault

logger = logging.getLogger(__name__)

SEARCH_TIMEOUT = timedelta(seconds=10)
"""A search request expires after this long. The student's next hint request renews it."""
MAX_QUEUE_DEPTH = 2
"""No search is requested while the live queue or the search queue is deeper than this."""
RESULT_COLUMNS = (*FINDING_KEYS, "topic", "confidence", "counterexample", "findings", "spec_digest")
# The digest ignores trailing whitespace, which can matter inside a string, so `code` must match.
SEARCHED_DUPLICATE_CONDITION = """
    searched AND spec_digest = %s AND submission_id IN (
        SELECT id FROM submissions_submission
        WHERE question_id = %s AND digest = %s AND NOT passed AND code = %s
    )
"""
EXCESS_SUBMISSION_SQL = f"""
    SELECT id FROM submissions_submission
    WHERE passed IS NULL AND status IN ('queued', 'judging') AND NOT is_slow
    LIMIT 1 OFFSET {MAX_QUEUE_DEPTH}
"""
EXCESS_SEARCH_SQL = f"""
    SELECT submission_id FROM submissions_diagnosis
    WHERE NOT searched AND search_requested_at > %s AND search_requested_at < %s
    LIMIT 1 OFFSET {MAX_QUEUE_DEPTH}
"""


def find_diagnosis(submission_id: int) -> Diagnosis | None:
    return fetch_instance(Diagnosis, "submission_id = %s", submission_id)


def is_outdated(row: Diagnosis | HintDecision, question: QuestionBody) -> bool:
    """Return whether `row.spec_digest` is non-empty and differs from the digest of `question`."""
    return row.spec_digest not in ("", compute_question_digest(question))


def preview_diagnosis(submission: Submission) -> Diagnosis | None:
    """Run a search synchronously, and return an unsaved diagnosis."""
    if not can_be_diagnosed(submission):
        return None
    try:
        columns = find_cached_search_columns(submission) or compute_search_columns(submission)
    except JudgeFault as error:
        logger.warning("Diagnosing without the judge: %s", error)
        columns = analyze_submission(submission)
    return Diagnosis(submission_id=submission.pk, **columns | {"searched": True})


def is_searching(diagnosis: Diagnosis) -> bool:
    """Return whether a search was requested within `SEARCH_TIMEOUT` and has not finished."""
    requested_at = diagnosis.search_requested_at
    if requested_at is None or diagnosis.searched:
        return False
    # `requested_at` is in the future after the clock is set back.
    return abs(timezone.now() - requested_at) < SEARCH_TIMEOUT


def analyze_submission(submission: Submission) -> dict[str, Any]:
    question = get_submission_question(submission)
    return compute_static_columns(
        submission.code, question, get_current_verdict(submission, question)
    )


def can_be_diagnosed(submission: Submission) -> bool:
    return submission.passed is False and bool(submission.code)


def find_cached_search_columns(submission: Submission) -> dict[str, Any] | None:
    duplicate_diagnosis = fetch_instance(
        Diagnosis,
        SEARCHED_DUPLICATE_CONDITION,
        compute_question_digest(get_submission_question(submission)),
        submission.question_id,
        submission.digest,
        submission.code,
    )
    return (
        {name: getattr(duplicate_diagnosis, name) for name in RESULT_COLUMNS}
        if duplicate_diagnosis
        else None
    )


def is_live_queue_overloaded() -> bool:
    return bool(fetch_rows(EXCESS_SUBMISSION_SQL))


def is_search_queue_overloaded() -> bool:
    """Return whether more than `MAX_QUEUE_DEPTH` unexpired search requests are pending."""
    now = timezone.now()
    bounds = now - SEARCH_TIMEOUT, now + SEARCH_TIMEOUT
    parameters = map(connection.ops.adapt_datetimefield_value, bounds)
    return bool(fetch_rows(EXCESS_SEARCH_SQL, *parameters))
