"""Record a student's consent and survey answers, and erase their participation."""

import uuid
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.models import Enrolment
from challenge.experiments.consent import has_consent
from challenge.experiments.models import LIKERT_SCALE, SURVEY_STATEMENTS, Experiment, Unit, UnitKind
from challenge.experiments.queries.participation import get_participation
from challenge.experiments.queries.units import build_unit_key
from challenge.submissions.actions.marks import lock_students


@transaction.atomic
def record_consent(
    experiment: Experiment, student: Enrolment, has_agreed: bool, now: datetime
) -> None:
    """Store `agreed` for `student`. Withdrawal is allowed even after `experiment` has ended."""
    if student.is_teacher:
        raise UserError("Only students take part in a study.")
    lock_students([student.pk])
    # The row lock serializes this write with ending the experiment and storing its results.
    experiment.refresh_from_db(from_queryset=Experiment.objects.select_for_update(no_key=True))
    participation = get_participation(experiment, student, now)
    if has_agreed and not (participation.can_consent or participation.is_participating):
        raise UserError("It is too late to join this study.")
    stored_rows = experiment.participants.filter(enrolment=student).values_list("agreed", "arm")
    previous_consent, arm = stored_rows.first() or (None, "")
    is_change = has_agreed != has_consent(experiment.consent, previous_consent)
    has_ended = experiment.ended_at is not None
    # `answered_at` distinguishes declining from withdrawing, so a no-op must not update it.
    if has_agreed == previous_consent or (has_ended and not is_change):
        return
    consent_fields = {"agreed": has_agreed, "answered_at": now}
    experiment.participants.update_or_create(enrolment=student, defaults=consent_fields)
    if is_change and arm:
        experiment.stale_since = now
        experiment.save(update_fields=["stale_since"])
        if has_ended or now >= experiment.ends_at:
            experiment.events.create(at=now, text="One student withdrew after the end.")


def record_survey_answers(
    experiment: Experiment, student: Enrolment, answers: dict[str, int], now: datetime
) -> None:
    if (
        answers.keys() != SURVEY_STATEMENTS.keys()
        or not set(answers.values()) <= LIKERT_SCALE.keys()
    ):
        raise UserError("Choose an answer for each sentence.")
    if not get_participation(experiment, student, now).is_survey_due:
        raise UserError("This survey is not open to you.")
    experiment.participants.filter(enrolment=student).update(**answers)


@transaction.atomic
def erase_student(student: Enrolment, now: datetime | None = None) -> None:
    """Delete the participations of `student`, and invalidate the results that include them."""
    now = now or timezone.now()
    for participant in student.participations.exclude(entry="").select_related("experiment"):
        experiment = participant.experiment
        group_label = "assigned" if participant.arm else "left-out"
        experiment.events.create(at=now, text=f"One {group_label} student's data was erased.")
        experiment.stored_results, experiment.stale_since = None, now
        experiment.save(update_fields=["stored_results", "stale_since"])
    # The permutation test still needs a one-student unit, so only its key is anonymized.
    student_units = Unit.objects.filter(
        experiment__course_id=student.course_id, key=build_unit_key(UnitKind.STUDENT, student.pk)
    )
    student_units.update(key=uuid.uuid4().hex)
    student.participations.all().delete()
