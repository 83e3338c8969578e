"""Mine the association rules of Dominguez et al. from the tags of failed questions."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mining.attempts import QuestionFacts, TopicFacts
from mining.classic.findings import Rule
from mining.classic.itemsets import Baskets, Itemset, build_rules, compute_cosine, count_pairs
from mining.classic.tally import AttemptSummary

# From Dominguez et al.
MIN_SUPPORT = 0.2
MIN_CONFIDENCE = 0.2
MIN_COSINE = 0.65

MAX_RULES = 46_000
"""Divided equally among consequents. With the paper's 46 topics or fewer, no rule is dropped."""


def mine_topic_rules(summary: AttemptSummary, topics: tuple[TopicFacts, ...]) -> tuple[Rule, ...]:
    tag_matrix = build_tag_matrix(summary.questions, topics)
    return mine_basket_rules(
        build_failure_baskets(summary, tag_matrix),
        find_related_topics(tag_matrix, topics),
        [topic.slug for topic in topics],
    )


def build_tag_matrix(
    questions: tuple[QuestionFacts, ...], topics: tuple[TopicFacts, ...]
) -> NDArray[np.bool_]:
    column_by_slug = {topic.slug: index for index, topic in enumerate(topics)}
    tag_matrix = np.zeros((len(questions), len(topics)), dtype=bool)
    for row_index, question in enumerate(questions):
        column_indices = [
            column_by_slug[slug] for slug in question.topics if slug in column_by_slug
        ]
        tag_matrix[row_index, column_indices] = True
    return tag_matrix


def build_failure_baskets(summary: AttemptSummary, tag_matrix: NDArray[np.bool_]) -> Baskets:
    """Return the tags of failed questions as one basket per student who has a submission."""
    failure_matrix = sparse.csr_array(
        (summary.has_failure, (summary.student, summary.question)),
        shape=(summary.student_count, len(summary.questions)),
    )
    return np.asarray(failure_matrix @ tag_matrix, dtype=bool)[summary.sum_by_student() > 0]


def find_related_topics(
    tag_matrix: NDArray[np.bool_], topics: tuple[TopicFacts, ...]
) -> NDArray[np.bool_]:
    """Return a mask of topic pairs with a common area or question. The empty area is one area."""
    areas = np.array([topic.area for topic in topics], dtype=str)
    return np.asarray((areas[:, None] == areas) | (count_pairs(tag_matrix) > 0))


def mine_basket_rules(
    baskets: Baskets, is_related: NDArray[np.bool_], topic_slugs: list[str]
) -> tuple[Rule, ...]:
    """Mine rules from two antecedents to a later consequent that `is_related` pairs with both."""
    if not baskets.size:
        return ()
    pair_counts = count_pairs(baskets)
    candidate_mask = np.triu(is_related & (pair_counts / len(baskets) >= MIN_SUPPORT), 1)
    consequent_indices = np.flatnonzero(candidate_mask.sum(axis=0) >= 2).tolist()
    itemset_counts: dict[Itemset, float] = {}
    for consequent_index in consequent_indices:
        antecedent_indices = np.flatnonzero(candidate_mask[:, consequent_index])
        # Pair counts within baskets that contain `consequent_index` equal the triple counts.
        triple_counts = count_pairs(baskets[baskets[:, consequent_index]][:, antecedent_indices])
        first_antecedents, second_antecedents = np.nonzero(
            np.triu(triple_counts / len(baskets) >= MIN_SUPPORT, 1)
        )
        support_counts = triple_counts[first_antecedents, second_antecedents]
        first_antecedents, second_antecedents = (
            antecedent_indices[first_antecedents],
            antecedent_indices[second_antecedents],
        )
        cosines = compute_cosine(
            support_counts,
            pair_counts[first_antecedents, second_antecedents],
            pair_counts[consequent_index, consequent_index],
        )
        rule_limit = max(1, MAX_RULES // len(consequent_indices))
        top_indices = np.lexsort((-support_counts, -cosines))[:rule_limit]
        for index in top_indices[cosines[top_indices] >= MIN_COSINE].tolist():
            itemset_counts[
                int(first_antecedents[index]), int(second_antecedents[index]), consequent_index
            ] = support_counts[index]
    return build_rules(baskets, itemset_counts, topic_slugs, MIN_CONFIDENCE)
