"""Build a policy's input from the published snapshot and one student's history."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from math import nan

import msgspec

from challenge.common.sql import fetch_rows
from challenge.courses.models import Enrolment, Policy
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue
from challenge.experiments.treatment import Treatment, get_treatment
from challenge.nightly.queries import get_current_snapshot
from challenge.submissions import models
from hints.diagnosis.findings import Counterexample, Diagnosis
from hints.situation import Situation
from mining.learner.trace import Step

MARKED_SUBMISSIONS_SQL = """
    SELECT id, question_id, passed, submitted_at, digest FROM submissions_submission
    WHERE enrolment_id = %s AND passed IS NOT NULL ORDER BY submitted_at NULLS FIRST, id
"""


@dataclass(frozen=True)
class PolicyContext:
    """A student's effective hint policy and experiment treatment."""

    policy: str
    treatment: Treatment | None = None

    @property
    def arm(self) -> str:
        return self.treatment.arm if self.treatment else ""

    @property
    def is_control(self) -> bool:
        return self.policy == Policy.NONE and bool(self.arm)

    @property
    def deciding_policy(self) -> str:
        """The policy that decides hints. A control student's hints are decided but withheld."""
        if not (self.treatment and self.is_control):
            return self.policy
        course_policy = self.treatment.course_policy
        return Policy.ADAPTIVE.value if course_policy == Policy.NONE else course_policy


@dataclass(frozen=True)
class History:
    steps: list[Step]
    repeats: frozenset[int]
    has_passed: bool
    latest_id: int | None
    """The latest submission to the question."""
    original_id: int | None
    """The first submission to the question that had the same code as the latest."""
    has_code: bool


def build_decision_key(policy: str, arm: str, submission_id: int | None) -> str:
    return f"{policy}:{arm}:{submission_id or 0}"


def get_policy_context(enrolment: Enrolment, now: datetime, *, store: bool = True) -> PolicyContext:
    treatment = get_treatment(enrolment, now, store=store)
    return PolicyContext(treatment.policy if treatment else enrolment.course.policy, treatment)


def load_history(enrolment: Enrolment, question_id: int | None = None) -> History:
    """Load the student's practice submissions. Exam submissions never affect hints."""
    questions_by_id = get_catalogue(enrolment.course).by_id
    rows = fetch_rows(MARKED_SUBMISSIONS_SQL, enrolment.pk)
    steps: list[Step] = []
    duplicate_indexes: set[int] = set()
    first_ids_by_digest: dict[str, int] = {}
    has_passed, latest_id, original_id = False, None, None
    for submission_id, row_question_id, passed, submitted_at, digest in rows:
        question = questions_by_id.get(row_question_id)
        if question is None or question.exam:
            continue
        if row_question_id == question_id:
            has_passed, latest_id = has_passed or bool(passed), submission_id
            original_id = first_ids_by_digest.setdefault(digest, latest_id) if digest else latest_id
            if original_id != latest_id:
                duplicate_indexes.add(len(steps))
        steps.append(
            (
                question.slug,
                bool(passed),
                submitted_at.replace(tzinfo=UTC).timestamp() if submitted_at else nan,
            )
        )
    return History(
        steps,
        frozenset(duplicate_indexes),
        has_passed,
        latest_id,
        original_id,
        bool(first_ids_by_digest),
    )


def build_situation(
    enrolment: Enrolment,
    question: QuestionSummary,
    history: History,
    policy_context: PolicyContext,
    diagnosis: models.Diagnosis | None,
    now: datetime,
) -> Situation:
    snapshot = get_current_snapshot(enrolment.course)
    findings = snapshot.findings
    if policy_context.treatment:
        fixed_give_up_point = replace(
            findings.give_up_point, mean=policy_context.treatment.give_up_point
        )
        findings = replace(findings, give_up_point=fixed_give_up_point)
    questions = get_catalogue(enrolment.course).get_practice_facts(now)
    return Situation(
        question=questions[question.slug],
        questions=questions,
        history=history.steps,
        repeats=history.repeats,
        findings=findings,
        model=snapshot.learner,
        ability=snapshot.get_ability(enrolment.pk),
        authors_hint=question.hint,
        diagnosis=deserialize_diagnosis(diagnosis),
        fault_count=len(diagnosis.findings) if diagnosis else 0,
    )


def deserialize_diagnosis(diagnosis_row: models.Diagnosis | None) -> Diagnosis | None:
    if diagnosis_row is None or not diagnosis_row.topics:
        return None
    return Diagnosis(
        topics=tuple(diagnosis_row.topics),
        line=diagnosis_row.line,
        message=diagnosis_row.message,
        mistake=diagnosis_row.mistake,
        title=diagnosis_row.title,
        is_from_tags=not diagnosis_row.topic,
        counterexample=msgspec.convert(diagnosis_row.counterexample, Counterexample | None),
    )
