import json

import pytest
from django.core.management import CommandError

HEADER = "student,question,passed"
TRAINING_LINES = [HEADER] + [
    f"s{n},{row}" for n in range(20) for row in ("easy,1", f"hard,{int(n < 4)}")
]


@pytest.fixture
def run_predict(run_command, tmp_path):
    def predict_lines(*test_lines, training_lines=TRAINING_LINES):
        for name, lines in {"train.csv": training_lines, "test.csv": test_lines}.items():
            (tmp_path / name).write_text("\n".join(lines))
        return json.loads(
            run_command("predict", tmp_path / "train.csv", tmp_path / "test.csv", "--json")
        )

    return predict_lines


def test_predict_returns_probabilities_in_row_order_without_marks(run_predict):
    hard_probability, easy_probability, new_probability = run_predict(
        "student,question", "a,hard", "b,easy", "a,new"
    )
    assert 0 < hard_probability < new_probability < easy_probability < 1


def test_predict_matches_question_names_case_insensitively(run_predict):
    assert run_predict(HEADER, "a,HARD,1") == run_predict(HEADER, "a,hard,1")


def test_predict_does_not_treat_blank_mark_as_failure(run_predict):
    probabilities = run_predict(HEADER, "a,easy,", "a,hard,1")
    assert probabilities[1] == run_predict(HEADER, "a,hard,0")[0]
    assert probabilities[1] > run_predict(HEADER, "a,easy,0", "a,hard,1")[1]


def test_predict_orders_history_by_timestamp(run_predict):
    rows = ["a,easy,0,2025-01-01 10:00", "a,hard,1,2025-01-01 10:05"]
    assert run_predict(f"{HEADER},time", *rows[::-1]) == run_predict(f"{HEADER},time", *rows)[::-1]


def test_predict_returns_empty_list_for_empty_file(run_predict):
    assert run_predict(HEADER) == []


def test_predict_rejects_missing_question_or_unmarked_training_file(run_predict):
    with pytest.raises(CommandError, match='row 2, column "question"'):
        run_predict(HEADER, "a,,1")
    with pytest.raises(CommandError, match="no marked rows"):
        run_predict(HEADER, "a,easy,1", training_lines=[HEADER])
