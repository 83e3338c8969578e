"""Mine association rules from the diagnosed topics of failures instead of question tags.

Students with many failures have every topic in their baskets, so nearly every pair has a lift above
1. A rule must also hold within strata of similar exposure to its consequent.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtr

from mining.attempts import Attempts
from mining.classic.findings import Rule
from mining.classic.itemsets import Baskets, Itemset, build_rules, count_pairs
from mining.classic.tally import rank_by_slug

MIN_SUPPORT = 0.01
MIN_STUDENTS = 5
MIN_CONFIDENCE = 0.05
"""Low because most students diagnosed with an early topic never attempt a late one."""
MIN_ODDS_RATIO = 1.6
"""Minimum effect size: in a large cohort, negligible associations are also significant."""
FAMILYWISE_ERROR_RATE = 0.05
"""Applied separately to the one-antecedent and two-antecedent rule families."""
STRATUM_COUNT = 6
PRIOR_TOPIC_COUNT = 3
"""Pseudo-count that shrinks a student with few diagnoses towards the mean."""


def mine_diagnosed_rules(attempts: Attempts) -> tuple[Rule, ...]:
    if not np.any((attempts.diagnosed >= 0) & ~attempts.passed):
        return ()
    baskets, exposure = _build_baskets_and_exposure(attempts)
    min_count = max(MIN_STUDENTS, MIN_SUPPORT * len(baskets))
    candidate_mask = np.triu(count_pairs(baskets) >= min_count, 1)
    test_counts = {2: 0, 3: 0}
    candidate_rules: list[tuple[Itemset, float, float]] = []
    for consequent_index in np.flatnonzero(candidate_mask.any(axis=0)).tolist():
        antecedent_indices = np.flatnonzero(candidate_mask[:, consequent_index])
        support_count, p_value = _test_within_strata(
            baskets[:, antecedent_indices],
            baskets[:, consequent_index],
            exposure[:, consequent_index],
        )
        is_tested = np.triu(support_count >= min_count)
        test_counts[2] += len(antecedent_indices)
        test_counts[3] += int(is_tested.sum()) - len(antecedent_indices)
        for first_index, second_index in np.argwhere(
            is_tested & (p_value * len(antecedent_indices) <= FAMILYWISE_ERROR_RATE)
        ):
            itemset = tuple(
                sorted(
                    {
                        int(antecedent_indices[first_index]),
                        int(antecedent_indices[second_index]),
                        consequent_index,
                    }
                )
            )
            candidate_rules.append(
                (
                    itemset,
                    support_count[first_index, second_index],
                    p_value[first_index, second_index],
                )
            )
    itemset_counts = {
        itemset: support_count
        for itemset, support_count, p_value in candidate_rules
        if p_value * test_counts[len(itemset)] <= FAMILYWISE_ERROR_RATE
    }
    rules = build_rules(
        baskets, itemset_counts, [topic.slug for topic in attempts.topics], MIN_CONFIDENCE
    )
    return tuple(rule for rule in rules if rule.lift > 1)


def _build_baskets_and_exposure(attempts: Attempts) -> tuple[Baskets, NDArray[np.float32]]:
    """Return the topic basket and expected topic counts of each student with a diagnosis.

    The expected count sums the cohort's diagnosis rates over the student's attempted questions,
    scaled by the student's observed-to-expected ratio on the other topics.
    """
    student_count, question_count, topic_count = map(
        len, (attempts.students, attempts.questions, attempts.topics)
    )
    question_ranks = rank_by_slug(attempts.questions)[attempts.question]
    row_mask = (attempts.diagnosed >= 0) & ~attempts.passed
    student_indices, topic_indices = attempts.student[row_mask], attempts.diagnosed[row_mask]
    baskets = np.zeros((student_count, topic_count), dtype=bool)
    baskets[student_indices, topic_indices] = True
    has_diagnosis = baskets.any(axis=1)
    baskets = baskets[has_diagnosis]

    attempt_matrix = _build_incidence_matrix(
        attempts.student, question_ranks, (student_count, question_count)
    )
    diagnosis_matrix = _build_incidence_matrix(
        student_indices,
        question_ranks[row_mask] * topic_count + topic_indices,
        (student_count, question_count * topic_count),
    )
    diagnosis_rates = (
        diagnosis_matrix.sum(axis=0).reshape(question_count, topic_count)
        / attempt_matrix.sum(axis=0).clip(1)[:, None]
    )
    expected_counts = attempt_matrix[has_diagnosis] @ diagnosis_rates.astype(np.float32)
    probabilities = -np.expm1(-expected_counts)
    observed_other_counts = baskets.sum(axis=1, keepdims=True, dtype=np.float32) - baskets
    expected_other_counts = probabilities.sum(axis=1, keepdims=True) - probabilities
    return baskets, expected_counts * (observed_other_counts + PRIOR_TOPIC_COUNT) / (
        expected_other_counts + PRIOR_TOPIC_COUNT
    )


def _build_incidence_matrix(
    row_indices: NDArray[np.integer], column_indices: NDArray[np.integer], shape: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array(
        (np.ones(len(row_indices), dtype=bool), (row_indices, column_indices)), shape=shape
    )


def _test_within_strata(
    antecedent_baskets: Baskets, consequent_mask: NDArray[np.bool_], exposure: NDArray[np.float32]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return support counts and one-sided Mantel-Haenszel p-values for `consequent_mask`.

    Diagonal cells are one-antecedent rules. In other cells, each antecedent is tested conditionally
    on the other. The p-value is 1 if the odds ratio is below MIN_ODDS_RATIO.
    """
    boundaries = np.quantile(exposure[exposure > 0], np.arange(STRATUM_COUNT) / STRATUM_COUNT)
    stratum_indices = np.searchsorted(boundaries, exposure, side="right")
    shape = (antecedent_baskets.shape[1],) * 2
    support_counts, excess_counts, variance, concordant_sums, discordant_sums = (
        np.zeros(shape) for _ in range(5)
    )
    is_diagonal = np.eye(shape[0], dtype=bool)
    for stratum_index in range(1, STRATUM_COUNT + 1):
        in_stratum = stratum_indices == stratum_index
        joint_counts = count_pairs(antecedent_baskets[in_stratum & consequent_mask])
        antecedent_counts = joint_counts + count_pairs(
            antecedent_baskets[in_stratum & ~consequent_mask]
        )
        # Cell [i, j] is the 2 x 2 table of topic j against the consequent among the students with
        # topic i.
        stratum_sizes = np.maximum(
            np.where(is_diagonal, in_stratum.sum(), antecedent_counts.diagonal()[:, None]), 1
        )
        consequent_counts = np.where(
            is_diagonal, (in_stratum & consequent_mask).sum(), joint_counts.diagonal()[:, None]
        )
        support_counts += joint_counts
        excess_counts += joint_counts - antecedent_counts * consequent_counts / stratum_sizes
        margin_product = (
            antecedent_counts
            * consequent_counts
            * (stratum_sizes - antecedent_counts)
            * (stratum_sizes - consequent_counts)
        )
        variance += margin_product / (stratum_sizes**2 * np.maximum(stratum_sizes - 1, 1))
        concordant_sums += (
            joint_counts
            * (stratum_sizes - antecedent_counts - consequent_counts + joint_counts)
            / stratum_sizes
        )
        discordant_sums += (
            (antecedent_counts - joint_counts) * (consequent_counts - joint_counts) / stratum_sizes
        )
    p_values = ndtr((0.5 - excess_counts) / np.sqrt(np.maximum(variance, 1e-9)))
    p_values[concordant_sums < MIN_ODDS_RATIO * discordant_sums] = 1
    return support_counts, np.maximum(p_values, p_values.T)
