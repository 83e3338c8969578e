"""Reduce two enrolments' participations in each experiment to one."""

import uuid
from collections import defaultdict
from collections.abc import Sequence

from django.utils import timezone

from challenge.courses.models import Enrolment
from challenge.experiments.models import SURVEY_STATEMENTS, Entry, Participant, UnitKind
from challenge.experiments.queries.units import build_unit_key

ENTRY_PRIORITY = [Entry.DRAWN, Entry.LATE, Entry.LEFT_OUT, ""]
"""The entry types in order of precedence: randomized, then late, then unassigned."""


def resolve_participations(student: Enrolment, duplicate: Enrolment) -> None:
    participants_by_experiment = defaultdict(list)
    rows = Participant.objects.filter(enrolment__in=[student, duplicate])
    for participant in rows.select_related("experiment", "enrolment"):
        participants_by_experiment[participant.experiment_id].append(participant)
    for participants in participants_by_experiment.values():
        retained_participant, *duplicates = sorted(participants, key=_get_assignment_order)
        _merge_answers(retained_participant, participants)
        for duplicate_participant in duplicates:
            _rename_student_unit(duplicate_participant, uuid.uuid4().hex)
            duplicate_participant.delete()
        _rename_student_unit(retained_participant, build_unit_key(UnitKind.STUDENT, student.pk))
        retained_participant.save()
        if retained_participant.entry:
            _log_merge(retained_participant, duplicates)


def _get_assignment_order(participant: Participant) -> tuple[int, bool, int]:
    # Randomized enrolments share an assignment time, so prefer the one with submissions.
    is_unused = participant.entry == Entry.DRAWN and not participant.enrolment.submissions.exists()
    return ENTRY_PRIORITY.index(participant.entry), is_unused, participant.pk


def _merge_answers(retained_participant: Participant, participants: Sequence[Participant]) -> None:
    """Merge consent and survey answers into `retained_participant`. `agreed=False` wins."""
    if respondents := [
        participant for participant in participants if participant.agreed is not None
    ]:
        source_participant = min(
            respondents,
            key=lambda participant: (bool(participant.agreed), participant != retained_participant),
        )
        retained_participant.agreed, retained_participant.answered_at = (
            source_participant.agreed,
            source_participant.answered_at,
        )
    for participant in participants:
        for field_name in SURVEY_STATEMENTS:
            if getattr(retained_participant, field_name) is None:
                setattr(retained_participant, field_name, getattr(participant, field_name))


def _rename_student_unit(participant: Participant, new_key: str) -> None:
    """Rename the per-student unit of `participant` to `new_key`.

    The unit row is retained for the permutation test.
    """
    if participant.unit == build_unit_key(UnitKind.STUDENT, participant.enrolment_id):
        participant.experiment.units.filter(key=participant.unit).update(key=new_key)
        participant.unit = new_key


def _log_merge(retained_participant: Participant, duplicates: Sequence[Participant]) -> None:
    experiment, now = retained_participant.experiment, timezone.now()
    event_text = "Two records of one student were merged."
    if any(
        duplicate_participant.arm not in ("", retained_participant.arm)
        for duplicate_participant in duplicates
    ):
        event_text += " They were in different arms, and the first assignment stands."
    experiment.events.create(at=now, text=event_text)
    experiment.stale_since = now
    experiment.save(update_fields=["stale_since"])
