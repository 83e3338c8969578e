from math import nan

import pytest

from hints import timing
from mining.attempts import QuestionFacts
from mining.learner.fitting import fit_learner_model
from mining.learner.model import LearnerModel
from mining.learner.scoring import Learner
from tests.mining.learner.logs import build_log_from_rows

QUESTIONS = {
    "easy": QuestionFacts("easy", ("loops",), estimate="easy"),
    "usual": QuestionFacts("usual", ("loops",)),
    "hard": QuestionFacts("hard", ("loops",), estimate="hard"),
}
FAILING_HISTORY = [(f"earlier-{number}", False, nan) for number in range(4) for _ in range(2)]
PASSING_HISTORY = [(f"earlier-{number}", True, nan) for number in range(8)]


def get_unfitted_trigger(history, slug):
    return timing.get_adaptive_trigger(Learner(LearnerModel(), QUESTIONS, history), slug)


@pytest.mark.parametrize(
    ("failure_count", "is_weak", "expected_classic", "expected_static"),
    [
        (0, True, "pre-emptive", None),
        (0, False, None, None),
        (1, True, None, None),
        (3, False, None, None),
        (4, False, "post-failure", "post-failure"),
        (9, True, "post-failure", "post-failure"),
    ],
)
def test_classic_and_static_round_give_up_point_up(
    failure_count, is_weak, expected_classic, expected_static
):
    assert timing.get_classic_trigger(failure_count, 3.2, is_weak).kind == expected_classic
    assert timing.get_static_trigger(failure_count, 3.2).kind == expected_static


def test_adaptive_does_not_trigger_for_new_student():
    assert get_unfitted_trigger([], "hard").kind is None
    assert get_unfitted_trigger([("usual", False, nan)], "usual").kind is None


def test_first_failure_triggers_only_with_failing_history():
    failure_steps = [("usual", False, nan)]
    assert get_unfitted_trigger(FAILING_HISTORY + failure_steps, "usual").kind == "post-failure"
    assert get_unfitted_trigger(PASSING_HISTORY + failure_steps, "usual").kind is None


def test_preemptive_hint_triggers_only_on_hard_question():
    assert get_unfitted_trigger(FAILING_HISTORY, "hard").kind == "pre-emptive"
    assert get_unfitted_trigger(FAILING_HISTORY, "easy").kind is None


def test_unfitted_model_triggers_at_fourth_failure():
    history = PASSING_HISTORY + [("easy", False, nan)] * 4
    assert get_unfitted_trigger(history[:-1], "easy").kind is None
    assert get_unfitted_trigger(history, "easy").kind == "post-failure"


def test_failure_limit_triggers_when_give_up_rate_is_zero():
    rows = [(f"s{student}", "easy", passed) for student in range(60) for passed in (False, True)]
    model = fit_learner_model(build_log_from_rows(rows), hint_rate=0.1)
    learners = [
        Learner(model, {}, [("easy", False, nan)] * failure_count) for failure_count in (1, 10)
    ]
    assert [timing.get_adaptive_trigger(learner, "easy").kind for learner in learners] == [
        None,
        "post-failure",
    ]


def test_adaptive_does_not_trigger_on_passed_question():
    history = [*FAILING_HISTORY, ("hard", True, nan), *[("hard", False, nan)] * 9]
    assert get_unfitted_trigger(history, "hard").kind is None


def test_trigger_reason_includes_risk_and_threshold():
    reason = timing.get_risk_trigger(2, 0.62, LearnerModel(threshold=0.4)).reason
    assert "62%" in reason
    assert "40%" in reason
