"""The default policy: builds a hint ladder from the student's diagnosis and history."""

from collections.abc import Sequence

from hints import timing
from hints.hint import Decision, Hint, Reference
from hints.policies.references import (
    build_question_reference,
    find_associated_topics,
    find_eligible_questions,
    get_tagged_topics,
)
from hints.situation import Situation
from mining.learner.scoring import Learner

MAX_TOPICS = 2
MAX_SCORED_CANDIDATES = 6
MIN_PASS_PROBABILITY = 0.4
"""The minimum pass probability for recommending an easier question."""
DEFAULT_MASTERY_LEVEL = 0.5
FALLBACK_NOTICE = (
    "Take one example and follow your program by hand, a line at a time. "
    "Where does it first do something that the question does not ask for?"
)


def decide_hint(situation: Situation) -> Decision:
    # Exclude duplicate submissions, so that resubmitting cannot trigger a hint.
    steps = [step for index, step in enumerate(situation.history) if index not in situation.repeats]
    learner = Learner(situation.model, situation.questions, steps)
    trigger = timing.get_adaptive_trigger(learner, situation.question.slug)
    if trigger.kind is None and not situation.failures:
        return Decision(None, (trigger.reason,))

    topics, topic_reason = _select_review_topics(situation, learner)
    topic_slugs = [topic.slug for topic in topics]
    easier_questions, question_reason = _select_easier_question(situation, learner, topic_slugs)
    if not situation.failures:
        hint = Hint(
            "pre-emptive",
            topics,
            questions=easier_questions or _select_passed_question(situation, topic_slugs),
        )
        return Decision(hint, (trigger.reason, topic_reason, question_reason), opens_by_itself=True)

    diagnosis, findings = situation.diagnosis, situation.findings
    rules = findings.diagnosed_rules if diagnosis else findings.rules
    associated_topics = find_associated_topics(situation, rules, topic_slugs, limit=1)
    notice = diagnosis.message if diagnosis else ""
    hint = Hint(
        "post-failure",
        topics=(*topics, *associated_topics),
        line=diagnosis.line if diagnosis else None,
        notice=notice or ("" if situation.authors_hint else FALLBACK_NOTICE),
        authors_hint=situation.authors_hint,
        questions=easier_questions or _select_passed_question(situation, topic_slugs),
        example_topic=topic_slugs[0] if topic_slugs and not easier_questions else "",
        is_ladder=True,
        fault_count=situation.fault_count,
        counterexample=diagnosis.counterexample if diagnosis else None,
    )
    reasons: tuple[str, ...] = (
        trigger.reason,
        topic_reason,
        *associated_topics.values(),
        question_reason,
    )
    if situation.repeats:
        reasons += (f"Not counted, as the same code again: {len(situation.repeats)}.",)
    return Decision(hint, reasons, opens_by_itself=trigger.kind is not None)


def _select_review_topics(
    situation: Situation, learner: Learner
) -> tuple[tuple[Reference, ...], str]:
    diagnosis = situation.diagnosis
    if diagnosis and not diagnosis.is_from_tags:
        explanations = ("Something in your program points here.", "This may help with it too.")
        topics = tuple(map(Reference, diagnosis.topics, explanations, strict=False))
        return topics, f"The topics come from the diagnosis: {diagnosis.title}."
    mastery_levels = {mastery.topic: mastery.level for mastery in learner.compute_mastery()}
    tagged_topics = sorted(
        get_tagged_topics(situation),
        key=lambda topic: mastery_levels.get(topic.slug, DEFAULT_MASTERY_LEVEL),
    )
    reason = (
        "With no mistake diagnosed, the topics are the tags that the student has done worst on."
    )
    return tuple(tagged_topics[:MAX_TOPICS]), reason


def _select_easier_question(
    situation: Situation, learner: Learner, topic_slugs: Sequence[str]
) -> tuple[tuple[Reference, ...], str]:
    unpassed_slugs = [
        slug
        for slug in _find_practice_questions(situation, topic_slugs)
        if slug not in situation.passed
    ]
    candidate_slugs = unpassed_slugs[:MAX_SCORED_CANDIDATES]
    if candidate_slugs:
        current_probability, *probabilities = learner.predict_pass_probabilities(
            [situation.question.slug, *candidate_slugs]
        )
        for slug, probability in zip(candidate_slugs, probabilities, strict=True):
            if probability >= max(current_probability, MIN_PASS_PROBABILITY):
                reference = build_question_reference(situation, situation.questions[slug])
                comparison_text = (
                    f"a {probability:.0%} chance of passing next, "
                    f"against {current_probability:.0%} here"
                )
                return (reference,), f"{slug} is within reach: {comparison_text}."
    return (), "No question on these topics is within reach as a stepping stone."


def _select_passed_question(
    situation: Situation, topic_slugs: Sequence[str]
) -> tuple[Reference, ...]:
    passed_slugs = [
        slug
        for slug in _find_practice_questions(situation, topic_slugs)
        if slug in situation.passed
    ]
    return tuple(
        build_question_reference(situation, situation.questions[slug]) for slug in passed_slugs[:1]
    )


def _find_practice_questions(situation: Situation, topic_slugs: Sequence[str]) -> list[str]:
    """Return eligible question slugs up to the current week, in the order of `topic_slugs`."""
    ranked_candidates = sorted(
        (
            [topic not in candidate.topics for topic in topic_slugs],
            len(candidate.topics),
            candidate.slug,
        )
        for candidate in find_eligible_questions(situation)
        if candidate.week <= situation.question.week
        and any(topic_slug in candidate.topics for topic_slug in topic_slugs)
    )
    return [slug for _, _, slug in ranked_candidates]
