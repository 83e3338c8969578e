"""Topic and question selection shared by the policies."""

from collections.abc import Collection, Iterable
from itertools import islice

from hints.hint import Reference
from hints.situation import Situation
from mining.attempts import QuestionFacts
from mining.classic.findings import DIFFICULTIES, Rule

MAX_APPLIED_RULES = 5


def get_tagged_topics(situation: Situation) -> tuple[Reference, ...]:
    return tuple(Reference(slug, "This question uses it.") for slug in situation.question.topics)


def find_associated_topics(
    situation: Situation, rules: Iterable[Rule], topics: Collection[str], limit: int
) -> dict[Reference, str]:
    """Map antecedents of the top `rules` for `topics` to their staff-facing reasons.

    Return at most `limit` entries, with topics that the student has failed first.
    """
    matching_rules = (
        rule
        for rule in rules
        if rule.later in topics and any(antecedent not in topics for antecedent in rule.earlier)
    )
    rule_by_topic: dict[str, Rule] = {}
    for rule in islice(matching_rules, MAX_APPLIED_RULES):
        for antecedent_slug in rule.earlier:
            if antecedent_slug not in topics:
                rule_by_topic.setdefault(antecedent_slug, rule)
    ranked_topic_rules = sorted(
        rule_by_topic.items(), key=lambda topic_rule: topic_rule[0] not in situation.failed_topics
    )
    return {
        _build_topic_reference(slug, rule): _format_rule_reason(slug, rule)
        for slug, rule in ranked_topic_rules[:limit]
    }


def find_eligible_questions(situation: Situation) -> list[QuestionFacts]:
    """Return the other released questions whose difficulty is at most the current question's."""
    allowed_difficulties = DIFFICULTIES[
        : DIFFICULTIES.index(situation.get_difficulty(situation.question)) + 1
    ]
    return [
        candidate
        for candidate in situation.questions.values()
        if candidate.released
        and candidate.slug != situation.question.slug
        and situation.get_difficulty(candidate) in allowed_difficulties
    ]


def build_question_reference(situation: Situation, question: QuestionFacts) -> Reference:
    if question.slug in situation.passed:
        return Reference(question.slug, "You solved this one, and it uses similar ideas.")
    return Reference(
        question.slug, "A stepping stone: it practises similar ideas and is no harder."
    )


def _build_topic_reference(slug: str, rule: Rule) -> Reference:
    consequent_name = rule.later.replace("-", " ")
    return Reference(
        slug, f"Students who have trouble with this often find {consequent_name} tricky too."
    )


def _format_rule_reason(slug: str, rule: Rule) -> str:
    return (
        f"{slug} comes from a rule: {rule.confidence:.0%} of students who had trouble with "
        f"{' and '.join(rule.earlier)} also had trouble with {rule.later}."
    )
