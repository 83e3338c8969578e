from dataclasses import replace
from math import nan

import pytest

from hints.diagnosis.findings import Diagnosis
from hints.policies import POLICIES
from hints.situation import Situation
from mining.attempts import QuestionFacts
from mining.classic.findings import Findings, GiveUpPoint, Rule

QUESTIONS = {
    question.slug: question
    for question in (
        QuestionFacts("here", ("for-loops", "range"), 2, "medium"),
        QuestionFacts("solved", ("for-loops",), 1, "easy"),
        QuestionFacts("easier", ("range",), 1, "easy"),
        QuestionFacts("harder", ("range",), 2, "hard"),
        QuestionFacts("unreleased", ("range",), 1, "easy", released=False),
        QuestionFacts("unlike", ("division",), 1, "easy"),
    )
}
FINDINGS = Findings(
    similarity={"here": 0, "solved": 0, "easier": 0, "harder": 0, "unreleased": 0, "unlike": 1},
    rules=(Rule(("variables", "division"), "range", 0.3, 0.8, 0.7, 1.2),),
    diagnosed_rules=(Rule(("indexing",), "range", 0.1, 0.6, 0.5, 2.0),),
    give_up_point=GiveUpPoint(3.7),
)
OFF_BY_ONE = Diagnosis(("range",), 2, "Look at where `range` stops.", "range-stop", "Stops early")


def build_situation(failure_count=0, earlier_steps=(("solved", True),), **fields):
    history = [
        (slug, passed, nan) for slug, passed in (*earlier_steps, *[("here", False)] * failure_count)
    ]
    return Situation(QUESTIONS["here"], QUESTIONS, history, findings=FINDINGS, **fields)


def get_slugs(references):
    return [reference.slug for reference in references]


@pytest.mark.parametrize(
    ("ability", "failure_count", "kind"),
    [
        ("weak", 0, "pre-emptive"),
        ("medium", 0, None),
        ("weak", 1, None),
        ("strong", 3, None),
        ("strong", 4, "post-failure"),
    ],
)
def test_classic_triggers_for_weak_student_or_at_give_up_point(ability, failure_count, kind):
    hint = POLICIES["classic"](build_situation(failure_count, ability=ability)).hint
    assert (hint and hint.kind) == kind


def test_classic_selects_released_similar_questions_up_to_same_difficulty():
    questions = POLICIES["classic"](build_situation(4)).hint.questions
    assert get_slugs(questions) == ["solved", "easier"]
    assert "You solved" in questions[0].why
    assert "stepping stone" in questions[1].why


def test_classic_adds_rule_topics_after_failure_with_failed_topic_first():
    earlier_steps = [("unlike", False)]
    post_failure_hint = POLICIES["classic"](build_situation(4, earlier_steps)).hint
    preemptive_hint = POLICIES["classic"](build_situation(0, earlier_steps, ability="weak")).hint
    assert get_slugs(post_failure_hint.topics) == ["for-loops", "range", "division", "variables"]
    assert get_slugs(preemptive_hint.topics) == ["for-loops", "range"]


def test_classic_falls_back_to_shared_topics_without_findings():
    hint = POLICIES["classic"](replace(build_situation(4), findings=Findings())).hint
    assert get_slugs(hint.questions) == ["solved", "easier"]


def test_static_hint_is_independent_of_student():
    weak_situation = build_situation(4, ability="weak", authors_hint="Count.", diagnosis=OFF_BY_ONE)
    strong_situation = build_situation(9, earlier_steps=(), ability="strong", authors_hint="Count.")
    assert POLICIES["static"](weak_situation).hint == POLICIES["static"](strong_situation).hint
    assert POLICIES["static"](weak_situation).hint.authors_hint == "Count."


def test_none_policy_returns_no_hint():
    assert POLICIES["none"](build_situation(50, ability="weak")).hint is None


def test_adaptive_rungs_reveal_topics_then_line_then_questions():
    hint = POLICIES["adaptive"](
        build_situation(1, diagnosis=OFF_BY_ONE, authors_hint="Count.")
    ).hint
    closed_hint, first_rung_hint, second_rung_hint, third_rung_hint = map(
        hint.limit_to_rung, range(4)
    )
    assert not closed_hint.topics
    assert (get_slugs(first_rung_hint.topics), first_rung_hint.line, first_rung_hint.notice) == (
        ["range", "indexing"],
        None,
        "",
    )
    assert (second_rung_hint.line, second_rung_hint.notice) == (2, OFF_BY_ONE.message)
    assert (
        second_rung_hint.questions,
        second_rung_hint.example_topic,
        second_rung_hint.authors_hint,
    ) == (
        (),
        "",
        "",
    )
    assert get_slugs(third_rung_hint.questions) == ["easier"]


def test_adaptive_uses_worked_example_when_easier_questions_are_passed():
    passed_steps = [("solved", True), ("easier", True)]
    hint = POLICIES["adaptive"](build_situation(1, passed_steps, diagnosis=OFF_BY_ONE)).hint
    assert (hint.example_topic, get_slugs(hint.questions)) == ("range", ["easier"])


def test_adaptive_without_diagnosis_uses_weakest_tag_and_classic_rules():
    hint = POLICIES["adaptive"](build_situation(1)).hint
    assert get_slugs(hint.topics) == ["range", "for-loops", "variables"]
    assert hint.notice


def test_adaptive_ignores_duplicate_submissions():
    distinct_code_situation = build_situation(8)
    duplicate_code_situation = replace(distinct_code_situation, repeats=frozenset(range(2, 9)))
    assert POLICIES["adaptive"](distinct_code_situation).opens_by_itself
    single_failure_decision = POLICIES["adaptive"](build_situation(1))
    reasons = (*single_failure_decision.reasons, "Not counted, as the same code again: 7.")
    assert POLICIES["adaptive"](duplicate_code_situation) == replace(
        single_failure_decision, reasons=reasons
    )


@pytest.mark.parametrize("policy", ["static", "classic", "adaptive"])
@pytest.mark.parametrize("failure_count", [0, 6])
def test_hint_omits_ability_label(policy, failure_count):
    hint = POLICIES[policy](build_situation(failure_count, ability="weak")).hint
    assert not any(label in repr(hint).lower() for label in ("weak", "medium", "strong"))
