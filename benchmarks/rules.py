"""Compare rule mining with mlxtend's Apriori on 100,000 simulated students and 43 topics."""

import numpy as np

from benchmarks.isolation import measure_in_subprocess
from benchmarks.measurement import Measurement, choose_seed, print_measurements
from benchmarks.reference_mining import mine_apriori_rules
from mining.classic.rules import (
    build_failure_baskets,
    build_tag_matrix,
    find_related_topics,
    mine_basket_rules,
)
from mining.classic.tally import summarize_attempts
from mining.simulation.cohort import simulate
from mining.simulation.effects import Effects

STUDENT_COUNT = 100_000
TARGET_RATIO = 10
# Apriori's cost depends on the number of frequent topics, so measure both scenarios.
SCENARIOS = {"with drop-out": Effects(), "everyone finishes": Effects(weekly_dropout_rate=0)}


def main() -> None:
    seed = choose_seed()
    measurements = [
        measurement for name in SCENARIOS for measurement in compare_with_apriori(name, seed)
    ]
    print_measurements(f"Rule mining, {STUDENT_COUNT:,} simulated students", measurements)


def compare_with_apriori(scenario_name: str, seed: int) -> list[Measurement]:
    attempts = simulate(STUDENT_COUNT, seed, effects=SCENARIOS[scenario_name]).attempts
    tag_matrix = build_tag_matrix(attempts.questions, attempts.topics)
    baskets = build_failure_baskets(summarize_attempts(attempts), tag_matrix)
    inputs = (
        baskets,
        find_related_topics(tag_matrix, attempts.topics),
        [topic.slug for topic in attempts.topics],
    )
    cost, reference_cost = (
        measure_in_subprocess(mine_basket_rules, *inputs),
        measure_in_subprocess(mine_apriori_rules, *inputs),
    )
    scores_by_rule = {
        (mined_rule.earlier, mined_rule.later): (
            mined_rule.support,
            mined_rule.confidence,
            mined_rule.cosine,
        )
        for mined_rule in cost.result
    }
    results_match = scores_by_rule.keys() == reference_cost.result.keys() and all(
        np.allclose(scores_by_rule[rule_key], reference_cost.result[rule_key])
        for rule_key in scores_by_rule
    )
    speedup = reference_cost.seconds / cost.seconds
    memory_ratio = reference_cost.added_mb / cost.added_mb
    return [
        Measurement(
            f"Rules, {scenario_name}",
            f"{len(scores_by_rule)}",
            f"{len(reference_cost.result)}",
            "",
            "the same",
            results_match,
        ),
        Measurement(
            f"Time, {scenario_name}",
            f"{cost.seconds:.2f} s",
            f"{reference_cost.seconds:.2f} s",
            f"{speedup:.0f} times as fast",
            f"{TARGET_RATIO} times",
            speedup >= TARGET_RATIO,
        ),
        Measurement(
            f"Added memory, {scenario_name}",
            f"{cost.added_mb:.0f} MB",
            f"{reference_cost.added_mb:.0f} MB",
            f"1/{memory_ratio:.0f}",
            f"1/{TARGET_RATIO}",
            memory_ratio >= TARGET_RATIO,
        ),
    ]
