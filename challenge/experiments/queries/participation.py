"""Query a student's participation in experiments without revealing their arm."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from django.db.models import Exists, F, OuterRef, QuerySet

from challenge.courses.models import Enrolment
from challenge.experiments.consent import has_consent
from challenge.experiments.models import (
    MEASUREMENT_DETAILS,
    MEASURES,
    SURVEY_STATEMENTS,
    Entry,
    Experiment,
    Participant,
    Stage,
)
from challenge.experiments.queries.reporting import list_started_experiments
from challenge.submissions.models import HintDecision, HintStatus

SURVEY_DURATION = timedelta(days=28)
MEASUREMENT_FIELDS = [*MEASURES, *MEASUREMENT_DETAILS]
BLINDED_FIELDS = ["arm", "has_moved", *(f for f in MEASUREMENT_FIELDS if f.startswith("hints_"))]
"""The fields of a participation record from which the student's arm could be inferred."""


@dataclass(frozen=True)
class Participation:
    """Student-facing participation state. It must not include the arm."""

    has_answered: bool
    is_participating: bool
    can_consent: bool
    is_survey_due: bool


@dataclass(frozen=True)
class Notice:
    kind: Literal["consent", "survey", "reminder"]
    experiment: Experiment


def get_participation(experiment: Experiment, student: Enrolment, now: datetime) -> Participation:
    participant = _get_participants(student).filter(experiment=experiment).first()
    return _build_participation(experiment, participant, now)


def get_study_notices(student: Enrolment, now: datetime) -> list[Notice]:
    """Return the home page's notice for each experiment that concerns `student`, newest first."""
    if student.is_teacher or not (experiments := list(list_started_experiments(student.course))):
        return []
    participants_by_experiment = {
        participant.experiment_id: participant for participant in _get_participants(student)
    }
    notices = []
    for experiment in experiments:
        participation = _build_participation(
            experiment, participants_by_experiment.get(experiment.pk), now
        )
        if participation.is_survey_due:
            notices.append(Notice("survey", experiment))
        elif participation.can_consent and not participation.has_answered:
            notices.append(Notice("consent", experiment))
        elif participation.is_participating or participation.can_consent:
            notices.append(Notice("reminder", experiment))
    return notices


def get_blinding_start(student: Enrolment) -> datetime | None:
    """Return the time of randomization if `student` has an arm in a running experiment."""
    participations = student.participations.filter(experiment__stage=Stage.RUNNING).exclude(arm="")
    return participations.values_list("experiment__drawn_at", flat=True).first()


def get_participation_records(student: Enrolment) -> list[dict[str, Any]]:
    """Return the participation rows of `student`. `BLINDED_FIELDS` are null while running."""
    rows = student.participations.order_by("experiment_id").values(
        *["agreed", "answered_at", "entry", "arm", "ability", "baseline", *SURVEY_STATEMENTS],
        experiment_name=F("experiment__name"),
        experiment_stage=F("experiment__stage"),
        **{name: F(f"measurement__{name}") for name in MEASUREMENT_FIELDS},
    )
    redacted_fields = dict.fromkeys(BLINDED_FIELDS)
    return [
        dict(row) | (redacted_fields if row["experiment_stage"] == Stage.RUNNING else {})
        for row in rows
    ]


def _get_participants(student: Enrolment) -> QuerySet[Participant]:
    """Return the participant rows of `student`, annotated with `saw_hint`.

    `saw_hint` is true if a hint of the assigned arm was shown during the trial.
    """
    hints = HintDecision.objects.filter(
        enrolment=student,
        status=HintStatus.SHOWN,
        arm=OuterRef("arm"),
        shown_at__gte=OuterRef("experiment__drawn_at"),
        shown_at__lte=OuterRef("experiment__ended_at"),
    )
    return student.participations.annotate(saw_hint=Exists(hints.exclude(arm="")))


def _build_participation(
    experiment: Experiment, participant: Any | None, now: datetime
) -> Participation:
    """Derive the participation state from `participant`, a row of `_get_participants` or None."""
    has_agreed = participant.agreed if participant else None
    is_excluded = (
        participant.entry == Entry.LEFT_OUT if participant else not experiment.is_in_progress
    )
    is_participating = not is_excluded and has_consent(experiment.consent, has_agreed)
    # Rejoining after the randomization would let a student try both policies and choose one.
    has_withdrawn = has_agreed is False and experiment.drawn_at is not None
    is_survey_open = experiment.ended_at is not None and now < experiment.ended_at + SURVEY_DURATION
    is_eligible = (
        participant is not None and participant.saw_hint and participant.wants_more is None
    )
    return Participation(
        has_answered=has_agreed is not None,
        is_participating=is_participating,
        can_consent=experiment.is_in_progress and not (is_excluded or has_withdrawn or has_agreed),
        is_survey_due=is_survey_open and is_participating and is_eligible,
    )
