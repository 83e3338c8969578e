from dataclasses import replace

import numpy as np
import pytest

from mining.classic.diagnosed_rules import mine_diagnosed_rules
from mining.simulation.cohort import simulate
from mining.simulation.effects import Effects, PlantedRule
from tests.mining.classic.logs import build_log

PLANTED_RULES = (PlantedRule(("topic-02",), "topic-09"), PlantedRule(("topic-05",), "topic-14"))


def mine_rule_set(attempts):
    return {PlantedRule(rule.earlier, rule.later) for rule in mine_diagnosed_rules(attempts)}


@pytest.mark.parametrize("student_count", [2000, 20_000])
@pytest.mark.slow
def test_planted_rules_are_recovered_with_few_false_positives(student_count):
    rule_sets = [
        mine_rule_set(simulate(student_count, seed, effects=Effects(rules=PLANTED_RULES)).attempts)
        for seed in range(10, 15)
    ]
    assert sum(len(rules & set(PLANTED_RULES)) for rules in rule_sets) >= 9
    assert sum(len(rules - set(PLANTED_RULES)) for rules in rule_sets) <= len(rule_sets)


@pytest.mark.parametrize("student_count", [30, 712, 10_000])
@pytest.mark.slow
def test_null_cohorts_average_under_one_rule(student_count):
    assert (
        sum(len(mine_rule_set(simulate(student_count, seed).attempts)) for seed in range(10, 16))
        < 6
    )


def test_two_topic_rule_requires_both_antecedents_to_contribute():
    rng = np.random.default_rng(0)
    baskets = rng.random((1500, 12)) < 0.3
    baskets[:, 10] |= baskets[:, 0] & baskets[:, 1]
    baskets[:, 11] |= baskets[:, 2]
    histories = {str(index): {"q": "x" * row.sum() + "P"} for index, row in enumerate(baskets)}
    attempts = build_log(histories, topics=[f"t{index}" for index in range(12)])
    diagnosed_topics = attempts.diagnosed.copy()
    diagnosed_topics[~attempts.passed] = np.nonzero(baskets)[1]
    rules = mine_diagnosed_rules(replace(attempts, diagnosed=diagnosed_topics))
    assert {rule.key for rule in rules if len(rule.earlier) == 2} == {"t0|t1|t10"}
    assert rules[0].key == "t2|t11"
    assert all(rule.lift > 1 for rule in rules)


def test_log_without_diagnoses_yields_no_rules():
    assert mine_diagnosed_rules(build_log({"ann": {"a": "xx"}}, topics="abc")) == ()
