import csv
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.attempts import QuestionFacts
from mining.classic import ability
from mining.classic.findings import Findings, GiveUpPoint, Rule
from mining.classic.inheritance import inherit_findings
from mining.classic.pipeline import mine_attempts
from mining.simulation.cohort import simulate
from mining.simulation.effects import Effects, PlantedRule
from tests.mining.classic.logs import build_log, shuffle_log

QUESTIONS = [
    QuestionFacts("p", ("a", "b", "c"), estimate="hard"),
    QuestionFacts("q", ("a", "b")),
    QuestionFacts("r", ("d",)),
]
PREVIOUS_RULES = (Rule(("a", "b"), "c", 0.3, 0.7, 0.7, 2), Rule(("a", "c"), "d", 0.3, 0.7, 0.7, 2))
PREVIOUS_FINDINGS = Findings(rules=PREVIOUS_RULES, give_up_point=GiveUpPoint(2.5, 300, "mined"))


def load_real_log(path):
    histories, tags = {}, {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            history = histories.setdefault(row["student"], {})
            history[row["question"]] = history.get(row["question"], "") + "xP"[int(row["passed"])]
            tags[row["question"]] = tuple(row["topics"].split("|"))
    topics = sorted({topic for question_topics in tags.values() for topic in question_topics})
    return histories, build_log(
        histories, [QuestionFacts(*slug_and_topics) for slug_and_topics in tags.items()], topics
    )


def test_mining_is_independent_of_row_order(monkeypatch):
    monkeypatch.setattr(ability, "MAX_FITTED_STUDENTS", 500)
    effects = Effects(rules=(PlantedRule(("topic-02",), "topic-09"),))
    attempts = simulate(1500, 0, effects=effects).attempts
    result = mine_attempts(attempts)
    assert result.findings.rules
    assert result.findings.diagnosed_rules
    assert (
        mine_attempts(shuffle_log(attempts, 1)) == mine_attempts(shuffle_log(attempts, 2)) == result
    )


@given(
    st.lists(
        st.dictionaries(st.sampled_from("pqr"), st.sampled_from(["P", "x", "xP"])), max_size=6
    ),
    st.integers(0, 9),
)
@pytest.mark.slow
def test_mining_with_ties_is_independent_of_row_order(histories, seed):
    attempts = build_log(
        {str(index): history for index, history in enumerate(histories)}, QUESTIONS, "abcd"
    )
    assert mine_attempts(shuffle_log(attempts, seed)) == mine_attempts(attempts)


def test_empty_course_yields_default_findings():
    assert mine_attempts(build_log({})).findings == Findings()


def test_course_without_submissions_uses_estimates_and_topics():
    result = mine_attempts(build_log({"ann": {}}, QUESTIONS, "abcd"))
    assert result.ability == {"ann": "medium"}
    assert result.findings == Findings(
        difficulty={"p": "hard", "q": "medium", "r": "medium"}, similarity={"p": 1, "q": 1, "r": 2}
    )


def test_identical_students_are_all_medium():
    result = mine_attempts(
        build_log({str(index): {"p": "xx", "q": "P"} for index in range(30)}, QUESTIONS, "abcd")
    )
    assert set(result.ability.values()) == {"medium"}
    assert result.findings.difficulty == {"p": "hard", "q": "easy", "r": "medium"}
    assert result.findings.give_up_point.mean == 2


def test_small_course_inherits_previous_findings():
    findings = inherit_findings(
        mine_attempts(build_log({"ann": {"p": "x"}}, QUESTIONS, "abcd")).findings,
        PREVIOUS_FINDINGS,
        set("abcd"),
        1,
    )
    assert findings.rules == tuple(replace(rule, inherited=True) for rule in PREVIOUS_RULES)
    assert findings.give_up_point == GiveUpPoint(2.5, 1, "inherited")


def test_mined_rules_replace_inherited_rules_per_consequent():
    attempts = build_log({str(index): {"p": "x"} for index in range(20)}, QUESTIONS, "abcd")
    findings = inherit_findings(
        mine_attempts(attempts).findings, PREVIOUS_FINDINGS, set("abcd"), 20
    )
    assert [(rule.later, rule.inherited) for rule in findings.rules] == [("c", False), ("d", True)]
    assert findings.give_up_point == GiveUpPoint(1, 20, "mined")


def test_rules_with_unknown_topics_are_not_inherited():
    findings = inherit_findings(Findings(), PREVIOUS_FINDINGS, set("abc"), 0)
    assert [rule.later for rule in findings.rules] == ["c"]


@pytest.mark.parametrize("name", ["cpack", "statics"])
def test_real_logs_yield_ordered_groups_within_memory_limit(real_data_directory, name):
    histories, attempts = load_real_log(real_data_directory / name / "attempts.csv")
    tracemalloc.start()
    result = mine_attempts(attempts)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 100e6
    pass_counts = {"weak": [], "medium": [], "strong": []}
    for student, history in histories.items():
        pass_counts[result.ability[student]].append(
            sum("P" in outcomes for outcomes in history.values())
        )
    weak_mean, medium_mean, strong_mean = (
        sum(counts) / len(counts) for counts in pass_counts.values()
    )
    assert weak_mean < medium_mean < strong_mean
    assert set(result.findings.difficulty.values()) == {"easy", "medium", "hard"}
    assert result.findings.rules
    assert mine_attempts(shuffle_log(attempts, 0)) == result


def test_findings_import_does_not_load_sklearn_or_pandas():
    script = "import sys, mining.classic.findings; print({'sklearn', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
