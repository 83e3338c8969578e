import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.reference_mining import mine_apriori_rules
from mining.attempts import QuestionFacts, TopicFacts
from mining.classic import itemsets, rules
from mining.classic.findings import Findings, Rule
from mining.classic.pipeline import mine_attempts
from mining.classic.tally import summarize_attempts
from mining.simulation.cohort import simulate
from tests.mining.classic.logs import build_log

SINGLE_TOPIC_QUESTIONS = [QuestionFacts(slug, (slug,)) for slug in "abc"]


def build_failure_histories(*baskets):
    return {
        str(index): dict.fromkeys(basket, "x") | {"free": "P"}
        for index, basket in enumerate(baskets)
    }


def assert_rules_match_apriori(baskets, is_related):
    topics = [f"t{index}" for index in range(baskets.shape[1])]
    expected = mine_apriori_rules(baskets, is_related, topics)
    mined_rules = rules.mine_basket_rules(baskets, is_related, topics)
    assert {(rule.earlier, rule.later) for rule in mined_rules} == set(expected)
    for rule in mined_rules:
        scores = (rule.support, rule.confidence, rule.cosine)
        assert scores == pytest.approx(expected[rule.earlier, rule.later])
    return mined_rules


def test_rule_metrics_match_manual_computation():
    attempts = build_log(
        build_failure_histories("abc", "abc", "abc", "ab", "c", "c", "", ""),
        SINGLE_TOPIC_QUESTIONS,
        "abc",
    )
    [rule] = mine_attempts(attempts).findings.rules
    assert (rule.earlier, rule.later) == (("a", "b"), "c")
    assert (rule.support, rule.confidence, rule.lift) == pytest.approx((3 / 8, 3 / 4, 6 / 5))
    assert rule.cosine == pytest.approx(3 / 20**0.5)


def test_consequent_is_last_topic_in_teaching_order():
    [rule] = mine_attempts(
        build_log(build_failure_histories("abc"), SINGLE_TOPIC_QUESTIONS, "cab")
    ).findings.rules
    assert (rule.earlier, rule.later) == (("c", "a"), "b")


@pytest.mark.parametrize(
    ("baskets", "is_rule_expected"),
    [
        (["abc"] * 3 + [""] * 12, True),
        (["abc"] * 3 + [""] * 13, False),
        (["abc"] * 13 + ["ab"] * 7 + ["c"] * 7, True),
        (["abc"] * 13 + ["ab"] * 7 + ["c"] * 8, False),
    ],
)
def test_rule_thresholds_are_inclusive(baskets, is_rule_expected):
    assert (
        bool(
            mine_attempts(
                build_log(build_failure_histories(*baskets), SINGLE_TOPIC_QUESTIONS, "abc")
            ).findings.rules
        )
        == is_rule_expected
    )


def test_rule_topics_must_share_area_or_question():
    topics = [TopicFacts("a", "text"), TopicFacts("b", "loops"), TopicFacts("c", "loops")]
    assert not mine_attempts(
        build_log(build_failure_histories("abc"), SINGLE_TOPIC_QUESTIONS, topics)
    ).findings.rules
    questions = [*SINGLE_TOPIC_QUESTIONS, QuestionFacts("both", ("a", "c"))]
    assert mine_attempts(
        build_log(build_failure_histories("abc"), questions, topics)
    ).findings.rules


@given(arrays(bool, st.tuples(st.integers(1, 25), st.integers(1, 6))))
def test_arbitrary_baskets_match_apriori(baskets):
    assert_rules_match_apriori(baskets, np.ones((baskets.shape[1],) * 2, dtype=bool))


def test_simulated_rules_match_apriori_in_descending_cosine_order(monkeypatch):
    monkeypatch.setattr(itemsets, "ROW_BATCH_SIZE", 100)
    monkeypatch.setattr(itemsets, "ITEMSET_BATCH_SIZE", 50)
    attempts = simulate(712, seed=2).attempts
    tags = rules.build_tag_matrix(attempts.questions, attempts.topics)
    baskets = rules.build_failure_baskets(summarize_attempts(attempts), tags)
    mined_rules = assert_rules_match_apriori(
        baskets, rules.find_related_topics(tags, attempts.topics)
    )
    assert len(mined_rules) > 50
    assert [rule.cosine for rule in mined_rules] == sorted(
        (mined_rule.cosine for mined_rule in mined_rules), reverse=True
    )


def test_rule_limit_retains_rules_for_every_consequent(monkeypatch):
    monkeypatch.setattr(rules, "MAX_RULES", 1000)
    full_matrix = np.ones((200, 200), dtype=bool)
    mined_rules = rules.mine_basket_rules(
        full_matrix, full_matrix, [str(index) for index in range(200)]
    )
    assert len(mined_rules) <= 1000
    assert len({rule.later for rule in mined_rules}) == 198


def test_exclude_rules_ignores_antecedent_order():
    rule, swapped_rule = (
        Rule(antecedents, "c", 1, 1, 1, 1) for antecedents in [("a", "b"), ("b", "a")]
    )
    unrelated_rule = Rule(("a", "b"), "d", 1, 1, 1, 1)
    findings = Findings(rules=(swapped_rule, unrelated_rule), diagnosed_rules=(swapped_rule,))
    assert findings.exclude_rules({rule.key}) == Findings(rules=(unrelated_rule,))


def test_topics_without_area_are_related():
    topics = [TopicFacts(slug, "") for slug in "abc"]
    assert mine_attempts(
        build_log(build_failure_histories("abc"), SINGLE_TOPIC_QUESTIONS, topics)
    ).findings.rules
