"""Convert itemset counts to ranked association rules, for both rule miners."""

import warnings
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mining.classic.findings import Rule

# Importing mlxtend enables DeprecationWarning for the whole process.
with warnings.catch_warnings():
    from mlxtend.frequent_patterns import association_rules

Baskets = NDArray[np.bool_]
"""One row per student and one column per topic, in teaching order."""

Itemset = tuple[int, ...]
"""Basket column indices in ascending teaching order."""

ROW_BATCH_SIZE = 8_192
ITEMSET_BATCH_SIZE = 4_096


def count_pairs(baskets: Baskets) -> NDArray[np.float64]:
    """Return the topic co-occurrence matrix. The diagonal holds single-topic counts."""
    counts = np.zeros((baskets.shape[1], baskets.shape[1]))
    for start in range(0, len(baskets), ROW_BATCH_SIZE):
        # Counts up to ROW_BATCH_SIZE are exact in float32, so row order has no effect.
        block = baskets[start : start + ROW_BATCH_SIZE].astype(np.float32)
        counts += block.T @ block
    return counts


def build_rules(
    baskets: Baskets,
    support_counts: dict[Itemset, float],
    topic_slugs: Sequence[str],
    min_confidence: float,
) -> tuple[Rule, ...]:
    """Build one rule per itemset, with its last topic as consequent, by descending cosine."""
    pair_counts = count_pairs(baskets)
    itemsets = list(support_counts)
    rules: list[Rule] = []
    for start in range(0, len(itemsets), ITEMSET_BATCH_SIZE):
        batch_counts = {
            itemset: support_counts[itemset] for itemset in itemsets[start:][:ITEMSET_BATCH_SIZE]
        }
        subsets = {
            subset
            for superset in batch_counts
            for size in (1, 2)
            for subset in combinations(superset, size)
        }
        itemset_counts = {
            subset: pair_counts[subset[0], subset[-1]] for subset in subsets
        } | batch_counts
        supports = {
            "itemsets": [frozenset(itemset) for itemset in itemset_counts],
            "support": np.array(list(itemset_counts.values())) / len(baskets),
        }
        scored_rules = association_rules(
            pd.DataFrame(supports),
            # Subtract an epsilon so that rounding error cannot exclude a rule at the threshold.
            min_threshold=min_confidence - 1e-12,
            return_metrics=["support", "confidence", "lift"],
        )
        columns = ("antecedents", "consequents", "support", "confidence", "lift")
        for antecedents, consequents, support, confidence, lift in zip(
            *(scored_rules[column].tolist() for column in columns), strict=True
        ):
            *antecedent_indices, consequent_index = itemset = (*sorted(antecedents), *consequents)
            if len(consequents) == 1 and itemset in batch_counts:
                marginal_counts = (
                    pair_counts[antecedent_indices[0], antecedent_indices[-1]],
                    pair_counts[consequent_index, consequent_index],
                )
                antecedent_slugs = tuple(
                    topic_slugs[topic_index] for topic_index in antecedent_indices
                )
                cosine = float(compute_cosine(batch_counts[itemset], *marginal_counts))
                rules.append(
                    Rule(
                        antecedent_slugs,
                        topic_slugs[consequent_index],
                        support,
                        confidence,
                        cosine,
                        lift,
                    )
                )
    return tuple(sorted(rules, key=lambda rule: (-rule.cosine, -rule.support, rule.key)))


def compute_cosine(
    joint_count: NDArray[np.float64] | float,
    antecedent_count: NDArray[np.float64] | float,
    consequent_count: NDArray[np.float64] | float,
) -> NDArray[np.float64]:
    return np.asarray(joint_count / np.sqrt(antecedent_count * consequent_count))
