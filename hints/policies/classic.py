"""The published policy of Dominguez, Yacef and Curran (2010): tags, groups and rules."""

from hints import timing
from hints.hint import Decision, Hint
from hints.policies.references import (
    build_question_reference,
    find_associated_topics,
    find_eligible_questions,
    get_tagged_topics,
)
from hints.situation import Situation
from mining.attempts import QuestionFacts

MAX_ASSOCIATED_TOPICS = 4
MAX_QUESTIONS_PER_KIND = 2


def decide_hint(situation: Situation) -> Decision:
    question, findings = situation.question, situation.findings
    is_weak = situation.ability == "weak"
    trigger = timing.get_classic_trigger(situation.failures, findings.give_up_point.mean, is_weak)
    if trigger.kind is None:
        return Decision(None, (trigger.reason,))

    rules = findings.rules if trigger.kind == "post-failure" else ()
    associated_topics = find_associated_topics(
        situation, rules, question.topics, MAX_ASSOCIATED_TOPICS
    )
    similar_questions = _find_similar_questions(situation)
    passed_questions = [
        candidate for candidate in similar_questions if candidate.slug in situation.passed
    ]
    unpassed_questions = [
        candidate for candidate in similar_questions if candidate.slug not in situation.passed
    ]
    related_questions = (
        passed_questions[:MAX_QUESTIONS_PER_KIND] + unpassed_questions[:MAX_QUESTIONS_PER_KIND]
    )

    reasons = [
        trigger.reason,
        "The first topics are the question's tags.",
        *associated_topics.values(),
    ]
    if related_questions:
        difficulty = situation.get_difficulty(question)
        reasons.append(f"The related questions have similar topics and are at most {difficulty}.")
    hint = Hint(
        trigger.kind,
        topics=(*get_tagged_topics(situation), *associated_topics),
        questions=tuple(
            build_question_reference(situation, candidate) for candidate in related_questions
        ),
    )
    return Decision(hint, tuple(reasons), opens_by_itself=True)


def _find_similar_questions(situation: Situation) -> list[QuestionFacts]:
    """Return eligible questions in the same similarity group, by descending topic overlap.

    If `situation.question` has no mined group, match any question with a common topic.
    """
    groups_by_slug, topics = situation.findings.similarity, set(situation.question.topics)
    group = groups_by_slug.get(situation.question.slug)
    similar_questions = [
        candidate
        for candidate in find_eligible_questions(situation)
        if (
            groups_by_slug.get(candidate.slug) == group
            if group is not None
            else topics & set(candidate.topics)
        )
    ]
    return sorted(
        similar_questions,
        key=lambda candidate: (-len(topics & set(candidate.topics)), candidate.slug),
    )
