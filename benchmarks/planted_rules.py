"""Count the planted and spurious rules that mining finds in simulated diagnoses."""

import numpy as np

from benchmarks.measurement import Measurement, choose_seed, print_measurements
from mining.classic.diagnosed_rules import mine_diagnosed_rules
from mining.simulation.cohort import simulate
from mining.simulation.effects import Effects, PlantedRule
from mining.simulation.syllabus import generate_syllabus

STUDENT_COUNTS = (100, 712, 3_000, 20_000)
COHORT_COUNT = 20
RULES_PER_COHORT = 3


def main() -> None:
    seed = choose_seed()
    measurements = []
    for student_count in STUDENT_COUNTS:
        recovered_count, spurious_count = np.sum(
            [count_recovered_rules(student_count, seed + index) for index in range(COHORT_COUNT)],
            axis=0,
        )
        measurements.append(
            Measurement(
                f"{student_count:,} students",
                f"{recovered_count} of {COHORT_COUNT * RULES_PER_COHORT} recovered",
                f"{spurious_count / COHORT_COUNT:.1f} unplanted rules a class",
            )
        )
    print_measurements(
        f"Rules planted in {COHORT_COUNT} simulated classes of each size", measurements
    )


def count_recovered_rules(student_count: int, seed: int) -> tuple[int, int]:
    syllabus = generate_syllabus(seed)
    topic_indices = np.random.default_rng(seed).permutation(len(syllabus.topics))[
        : 2 * RULES_PER_COHORT
    ]
    planted_rules = tuple(
        PlantedRule(
            (syllabus.topics[antecedent_index].slug,), syllabus.topics[consequent_index].slug
        )
        for antecedent_index, consequent_index in np.sort(topic_indices.reshape(-1, 2))
    )
    attempts = simulate(student_count, seed, syllabus, Effects(rules=planted_rules)).attempts
    mined_rules = {PlantedRule(rule.earlier, rule.later) for rule in mine_diagnosed_rules(attempts)}
    return len(mined_rules.intersection(planted_rules)), len(mined_rules.difference(planted_rules))
