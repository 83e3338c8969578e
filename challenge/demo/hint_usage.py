"""Simulate hint decisions, ratings and survey answers to populate the staff pages."""

import random
from datetime import datetime
from math import nan

import msgspec

from challenge.courses.models import Course, Policy
from challenge.courses.queries.catalogue import get_catalogue
from challenge.experiments.models import SURVEY_STATEMENTS, Experiment, Participant
from challenge.hinting.queries.situations import build_decision_key, deserialize_diagnosis
from challenge.submissions.models import Diagnosis, HintDecision, HintStatus
from hints.hint import MAX_RUNG, Decision
from hints.policies import POLICIES
from hints.situation import Situation

(
    OPEN_PROBABILITY,
    FOLLOW_PROBABILITY,
    RATING_PROBABILITY,
    HELPFUL_PROBABILITY,
    SURVEY_PROBABILITY,
) = 0.3, 0.5, 0.4, 0.7, 0.6


def simulate_hint_usage(course: Course, experiment: Experiment, now: datetime, seed: int) -> None:
    rng = random.Random(seed)
    arms_by_enrolment_id = dict(experiment.participants.values_list("enrolment_id", "arm"))
    diagnoses = Diagnosis.objects.filter(submission__course=course).select_related("submission")
    decisions_by_program: dict[tuple[int, str], Decision] = {}
    decision_records = []
    for diagnosis in diagnoses.order_by("pk"):
        submission, submitted_at = diagnosis.submission, diagnosis.submission.submitted_at
        if submitted_at is None or rng.random() > OPEN_PROBABILITY:
            continue
        program_key = submission.question_id, submission.digest
        if program_key not in decisions_by_program:
            decisions_by_program[program_key] = _compute_decision(course, diagnosis, now)
        is_in_trial = experiment.run_in_ends_at <= submitted_at < experiment.ends_at
        arm = arms_by_enrolment_id.get(submission.enrolment_id, "") if is_in_trial else ""
        decision_record = HintDecision(
            enrolment_id=submission.enrolment_id,
            question_id=submission.question_id,
            submission=submission,
            key=build_decision_key(Policy.ADAPTIVE, arm, submission.pk),
            kind="post-failure",
            policy=Policy.ADAPTIVE,
            arm=arm,
            status=HintStatus.WITHHELD,
            created_at=submitted_at,
            content=msgspec.to_builtins(decisions_by_program[program_key].hint),
            reasons=["This use of a hint was simulated."],
        )
        if arm != Policy.NONE:
            decision_record.status, decision_record.opened_at, decision_record.shown_at = (
                HintStatus.SHOWN,
                submitted_at,
                submitted_at,
            )
            decision_record.is_provisional, decision_record.spec_digest = (
                not diagnosis.searched,
                diagnosis.spec_digest,
            )
            decision_record.rung, decision_record.followed = (
                rng.randint(1, MAX_RUNG),
                rng.random() < FOLLOW_PROBABILITY,
            )
            decision_record.helpful = (
                rng.random() < HELPFUL_PROBABILITY if rng.random() < RATING_PROBABILITY else None
            )
        decision_records.append(decision_record)
    HintDecision.objects.bulk_create(decision_records)
    _simulate_survey_answers(
        experiment,
        {
            decision_record.enrolment_id
            for decision_record in decision_records
            if decision_record.arm and decision_record.rung
        },
        rng,
    )


def _compute_decision(course: Course, diagnosis: Diagnosis, now: datetime) -> Decision:
    catalogue = get_catalogue(course)
    question, metadata_by_slug = (
        catalogue.by_id[diagnosis.submission.question_id],
        catalogue.get_practice_facts(now),
    )
    situation = Situation(
        metadata_by_slug[question.slug],
        metadata_by_slug,
        [(question.slug, False, nan)],
        authors_hint=question.hint,
        diagnosis=deserialize_diagnosis(diagnosis),
    )
    return POLICIES[Policy.ADAPTIVE](situation)


def _simulate_survey_answers(
    experiment: Experiment, hinted_enrolment_ids: set[int], rng: random.Random
) -> None:
    eligible_participants = experiment.participants.filter(
        enrolment_id__in=hinted_enrolment_ids
    ).order_by("pk")
    respondents = [
        participant for participant in eligible_participants if rng.random() < SURVEY_PROBABILITY
    ]
    for participant in respondents:
        for field_name in SURVEY_STATEMENTS:
            setattr(participant, field_name, round(rng.triangular(1, 5.4, 4)))
    Participant.objects.bulk_update(respondents, list(SURVEY_STATEMENTS))
