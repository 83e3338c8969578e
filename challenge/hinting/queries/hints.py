"""Hint previews, stored decisions and topic progress."""

from dataclasses import dataclass
from datetime import datetime

from challenge.courses.models import Enrolment, Policy
from challenge.courses.queries.catalogue import CourseTopic, QuestionSummary, get_catalogue
from challenge.hinting.queries.links import ShownHint, resolve_hint_links
from challenge.hinting.queries.situations import (
    PolicyContext,
    build_situation,
    get_policy_context,
    load_history,
)
from challenge.nightly.queries import get_current_snapshot
from challenge.submissions.models import HintDecision, Submission
from challenge.submissions.queries import diagnoses
from hints.policies import POLICIES
from mining.learner.scoring import Learner, Mastery


@dataclass(frozen=True)
class Preview:
    policy: str
    reasons: tuple[str, ...]
    hint: ShownHint | None = None
    """Includes every rung."""
    opens_by_itself: bool = False


@dataclass(frozen=True)
class TopicProgress:
    topic: CourseTopic
    mastery: Mastery
    practice_question: QuestionSummary | None


def preview_hint(
    student: Enrolment, question: QuestionSummary, now: datetime, policy: str | None = None
) -> Preview:
    """Return the student's current hint and its reasons. `policy` overrides their policy."""
    policy_context = get_policy_context(student, now, store=False)
    policy_context = PolicyContext(policy, policy_context.treatment) if policy else policy_context
    if question.exam:
        return Preview(policy_context.policy, ("Nobody gets hints on an exam question.",))
    if not question.is_released(now):
        return Preview(policy_context.policy, ("This question is not open to students.",))
    history = load_history(student, question.id)
    if history.has_passed:
        return Preview(policy_context.policy, ("The student has already passed this question.",))
    if policy_context.is_control and not policy:
        return Preview(policy_context.policy, ("The student is in an experiment's control arm.",))

    diagnosis = None
    if policy_context.policy == Policy.ADAPTIVE and history.original_id:
        diagnosis = diagnoses.find_diagnosis(history.original_id)
        question_body = get_catalogue(student.course).get_body(question.id)
        if (
            diagnosis is None
            or not diagnosis.searched
            or diagnoses.is_outdated(diagnosis, question_body)
        ):
            diagnosis = diagnoses.preview_diagnosis(Submission.objects.get(pk=history.original_id))
    decision = POLICIES[policy_context.policy](
        build_situation(student, question, history, policy_context, diagnosis, now)
    )
    full_hint = decision.hint
    hint = (
        resolve_hint_links(full_hint, full_hint.rungs, student.course, now) if full_hint else None
    )
    return Preview(policy_context.policy, decision.reasons, hint, decision.opens_by_itself)


def find_hint_decision(enrolment: Enrolment, decision_id: int) -> HintDecision | None:
    return enrolment.hints.filter(pk=decision_id).first()


def list_topic_progress(enrolment: Enrolment, now: datetime) -> list[TopicProgress] | None:
    """Return per-topic mastery, or None if the student's policy or arm excludes it."""
    policy_context = get_policy_context(enrolment, now)
    if policy_context.policy == Policy.NONE or (
        policy_context.arm and policy_context.policy != Policy.ADAPTIVE
    ):
        return None
    catalogue = get_catalogue(enrolment.course)
    practice_questions = catalogue.get_practice_facts(now)
    learner = Learner(
        get_current_snapshot(enrolment.course).learner,
        practice_questions,
        load_history(enrolment).steps,
    )
    unsolved_questions = [
        question
        for question in practice_questions.values()
        if question.released and not learner.has_passed(question.slug)
    ]
    return [
        TopicProgress(
            catalogue.topics[mastery.topic],
            mastery,
            next(
                (
                    catalogue.questions[question.slug]
                    for question in unsolved_questions
                    if mastery.topic in question.topics
                ),
                None,
            ),
        )
        for mastery in learner.compute_mastery()
        if mastery.topic in catalogue.topics
    ]
