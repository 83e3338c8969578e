from datetime import UTC, datetime, timedelta

import pytest

from challenge.common.exceptions import UserError
from challenge.submissions.actions.deadlines import grant_extension, set_week_dates
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Origin, Submission

DEADLINE = datetime(2026, 3, 1, 17, tzinfo=UTC)
HOUR = timedelta(hours=1)


@pytest.fixture
def late_passes(course, question, student, classmate):
    passes = [
        MarkedSubmission(enrolment.pk, question.id, True, DEADLINE + HOUR)
        for enrolment in (student, classmate)
    ]
    record_marked_submissions(course, passes)
    Submission.objects.update(origin=Origin.SITE)
    assert set_week_dates(course, {1: {"closes": DEADLINE}}) == 2


def get_mark(student):
    return student.progress.get().mark


def test_extension_restores_mark_until_withdrawn(late_passes, student, classmate):
    assert grant_extension(student, 1, DEADLINE + HOUR, None) == 1
    assert (get_mark(student), get_mark(classmate)) == (10, None)
    assert grant_extension(student, 1, None, None) == 1
    assert get_mark(student) is None


def test_submission_after_extension_remains_late(late_passes, student):
    assert grant_extension(student, 1, DEADLINE + HOUR / 2, None) == 0
    assert get_mark(student) is None


@pytest.mark.parametrize("closes", [None, DEADLINE + 2 * HOUR])
def test_postponing_or_removing_deadline_restores_mark(late_passes, course, student, closes):
    set_week_dates(course, {1: {"closes": closes}})
    assert get_mark(student) == 10


def test_extension_persists_after_week_dates_change(late_passes, course, student):
    grant_extension(student, 1, DEADLINE + 2 * HOUR, None)
    assert set_week_dates(course, {1: {"closes": DEADLINE - HOUR}}) == 0
    assert get_mark(student) == 10


def test_externally_marked_submission_is_never_late(course, question, student):
    record_marked_submissions(
        course, [MarkedSubmission(student.pk, question.id, True, DEADLINE + HOUR)]
    )
    set_week_dates(course, {1: {"closes": DEADLINE}})
    assert get_mark(student) == 10


def test_extension_without_effect_is_rejected(late_passes, student):
    with pytest.raises(UserError, match="after the usual"):
        grant_extension(student, 1, DEADLINE - HOUR, None)
    with pytest.raises(UserError, match="no such deadline"):
        grant_extension(student, 1, None, DEADLINE)
