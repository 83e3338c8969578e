import numpy as np

from mining.attempts import QuestionFacts
from mining.classic.findings import GiveUpPoint
from mining.classic.give_up import compute_give_up_point
from mining.classic.tally import summarize_attempts
from tests.mining.classic.logs import build_log

SECONDS_PER_DAY = 24 * 60 * 60


def build_histories(student_count, outcomes="xx", question="a"):
    return {
        f"{question}-{outcomes}-{index}": {question: outcomes} for index in range(student_count)
    }


def test_give_up_point_weights_questions_equally():
    histories = (
        build_histories(19) | build_histories(1, "xxxxx", "b") | build_histories(5, "xxxxxxxxP")
    )
    give_up_point = compute_give_up_point(summarize_attempts(build_log(histories)))
    assert give_up_point == GiveUpPoint(3.5, 20, "mined")
    assert give_up_point.rounded_up == 4


def test_give_up_point_is_default_below_min_cases():
    assert compute_give_up_point(summarize_attempts(build_log(build_histories(19)))) == GiveUpPoint(
        4, 19, "default"
    )


def test_give_up_requires_two_idle_days():
    summary = summarize_attempts(build_log(build_histories(20), time=0))
    assert compute_give_up_point(summary, now=2 * SECONDS_PER_DAY - 1).cases == 0
    assert compute_give_up_point(summary, now=2 * SECONDS_PER_DAY).cases == 20


def test_closed_question_and_untimed_log_skip_idle_check():
    closed_questions = [QuestionFacts("a", (), closed=True)]
    assert (
        compute_give_up_point(
            summarize_attempts(build_log(build_histories(20), closed_questions, time=0)), now=1
        ).cases
        == 20
    )
    assert (
        compute_give_up_point(
            summarize_attempts(build_log(build_histories(20), time=np.nan)), now=1
        ).cases
        == 20
    )


def test_integer_mean_is_not_rounded_up_by_float_error():
    histories = {}
    for question, submission_count in {"a": 22, "b": 49, "c": 19}.items():
        histories |= build_histories(9, "x", question) | build_histories(
            1, "x" * (submission_count - 9), question
        )
    assert compute_give_up_point(summarize_attempts(build_log(histories))).rounded_up == 3
