"""The consent rule for experiments, and the query filters derived from it."""

from django.db.models import Q, QuerySet

from challenge.courses.models import Course, Enrolment
from challenge.experiments.models import Consent, Experiment, Stage


def has_consent(consent: str, has_agreed: bool | None) -> bool:
    """Return the effective consent. `agreed` is None if the student has not answered."""
    return consent == Consent.OPT_OUT if has_agreed is None else has_agreed


def build_consent_filter(experiment: Experiment) -> Q:
    """Return a filter for the participants of `experiment` for whom `has_consent` is true."""
    agreement_filter = Q(agreed=True)
    return (
        agreement_filter | Q(agreed=None)
        if has_consent(experiment.consent, None)
        else agreement_filter
    )


def filter_consenting_students(
    course: Course, students: QuerySet[Enrolment]
) -> QuerySet[Enrolment]:
    """Filter `students` to those who consent to every started experiment of `course`."""
    for experiment in course.experiments.exclude(stage=Stage.DRAFT).defer("stored_results"):
        participants, consent_filter = experiment.participants, build_consent_filter(experiment)
        # A student who has not answered may have no `Participant` row.
        if has_consent(experiment.consent, None):
            students = students.exclude(
                pk__in=participants.exclude(consent_filter).values("enrolment")
            )
        else:
            students = students.filter(
                pk__in=participants.filter(consent_filter).values("enrolment")
            )
    return students
