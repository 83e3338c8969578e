import subprocess
import sys
from dataclasses import replace
from math import nan

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.learner import (
    compute_calibration_error,
    cross_validate_by_student,
    load_real_attempts,
)
from mining.attempts import QuestionFacts
from mining.learner import fitting, prediction
from mining.learner.fitting import fit_learner_model
from mining.learner.model import LearnerModel
from mining.learner.prediction import predict_pass_probabilities
from mining.learner.rows import find_episodes, sample_students, select_rows
from mining.learner.scoring import Learner
from mining.simulation.cohort import simulate
from tests.mining.learner.logs import build_log_from_rows


@pytest.fixture(scope="module")
def cohort():
    return simulate(500, seed=3).attempts


@pytest.fixture(scope="module")
def training_log(cohort):
    return select_rows(cohort, cohort.student % 2 == 0)


@pytest.fixture(scope="module")
def held_out_log(cohort):
    return select_rows(cohort, cohort.student % 2 == 1)


@pytest.fixture(scope="module")
def model(training_log):
    return fit_learner_model(training_log, hint_rate=0.25)


def test_model_outperforms_pass_rate_baseline_and_is_calibrated(model, training_log, held_out_log):
    probabilities = predict_pass_probabilities(model, held_out_log)
    pass_rates = np.bincount(training_log.question, training_log.passed) / np.bincount(
        training_log.question
    )
    baseline_auc = roc_auc_score(held_out_log.passed, pass_rates[held_out_log.question])
    assert roc_auc_score(held_out_log.passed, probabilities) > baseline_auc + 0.03
    assert compute_calibration_error(held_out_log.passed, probabilities) < 0.04


def test_model_has_chance_auc_on_random_outcomes(cohort):
    random_log = replace(cohort, passed=np.random.default_rng(0).random(len(cohort)) < 0.5)
    held_out_mask = random_log.student % 2 == 1
    probabilities = predict_pass_probabilities(
        fit_learner_model(select_rows(random_log, ~held_out_mask)),
        select_rows(random_log, held_out_mask),
    )
    assert roc_auc_score(random_log.passed[held_out_mask], probabilities) == pytest.approx(
        0.5, abs=0.03
    )
    assert probabilities.std() < 0.07


def test_model_learns_dependency_between_questions():
    outcomes = np.random.default_rng(0).random((300, 4)) < 0.5
    rows = [
        (f"s{student}", slug, passed)
        for student, student_outcomes in enumerate(outcomes)
        for slug, passed in zip("abcde", [*student_outcomes, student_outcomes[0]], strict=True)
    ]
    model = fit_learner_model(build_log_from_rows(rows))

    def predict_last_question(passed_slugs):
        history = [(slug, slug in passed_slugs, nan) for slug in "abcd"]
        return Learner(model, {}, history).predict_pass_probabilities(["e"])[0]

    assert predict_last_question("a") > 0.8
    assert predict_last_question("bcd") < 0.2


def test_prediction_is_independent_of_current_and_later_rows(model, held_out_log):
    log = select_rows(held_out_log, held_out_log.student < 60)
    probabilities = predict_pass_probabilities(model, log)
    for cutoff in range(0, len(log), 37):
        is_after_cutoff = np.arange(len(log)) >= cutoff
        modified_log = replace(
            log, passed=log.passed ^ is_after_cutoff, time=log.time + 9000 * is_after_cutoff
        )
        assert np.array_equal(
            predict_pass_probabilities(model, modified_log)[: cutoff + 1],
            probabilities[: cutoff + 1],
        )


def test_prediction_is_independent_of_other_students_and_batch_size(
    model, held_out_log, monkeypatch
):
    probabilities = predict_pass_probabilities(model, held_out_log)
    row_mask = held_out_log.student % 7 == 0
    monkeypatch.setattr(prediction, "_BATCH_SIZE", 100)
    assert np.array_equal(
        predict_pass_probabilities(model, select_rows(held_out_log, row_mask)),
        probabilities[row_mask],
    )


def test_online_scoring_of_deserialized_model_matches_batch_prediction(model, held_out_log):
    assert model.passing.units
    decoded_model = msgspec.json.decode(msgspec.json.encode(model), type=LearnerModel)
    log = select_rows(
        held_out_log, held_out_log.student == np.bincount(held_out_log.student).argmax()
    )
    steps = [
        (log.questions[question_index].slug, bool(passed), float(time))
        for question_index, passed, time in zip(log.question, log.passed, log.time, strict=True)
    ]
    online_probabilities = [
        Learner(decoded_model, {}, steps[:index]).predict_pass_probabilities([step[0]])[0]
        for index, step in enumerate(steps)
    ]
    assert online_probabilities == pytest.approx(predict_pass_probabilities(model, log), abs=1e-12)


def test_serialized_model_contains_no_student_ids(model, cohort):
    model_json = msgspec.json.encode(model).decode()
    assert not any(student in model_json for student in cohort.students)


def test_fit_is_independent_of_row_interleaving_and_thread_count(model, training_log):
    reordered_log = select_rows(training_log, np.argsort(-training_log.student, kind="stable"))
    with threadpool_limits(4):
        assert fit_learner_model(reordered_log, hint_rate=0.25) == model


def test_sampling_keeps_complete_student_histories(cohort, monkeypatch):
    sample = sample_students(cohort, 1000, seed=0)
    row_counts = dict(zip(cohort.students, np.bincount(cohort.student), strict=False))
    assert 1000 <= len(sample) < 1000 + max(row_counts.values())
    assert np.bincount(sample.student).tolist() == [
        row_counts[student] for student in sample.students
    ]
    monkeypatch.setattr(fitting, "MAX_TRAINING_ROWS", 1000)
    episode_count = sum(
        profile.students for profile in fit_learner_model(cohort).norms.profiles.values()
    )
    assert episode_count == find_episodes(sample).count


@pytest.mark.parametrize("is_fitted", [False, True])
def test_unseen_question_uses_difficulty_estimate_and_topics(is_fitted, model):
    questions = {
        "easy": QuestionFacts("easy", (), estimate="easy"),
        "hard": QuestionFacts("hard", (), estimate="hard"),
        **{slug: QuestionFacts(slug, (slug[:-1],)) for slug in ("up1", "up2", "down1", "down2")},
    }
    history = [("up1", True, nan), *[("down1", False, nan)] * 3]
    learner = Learner(model if is_fitted else LearnerModel(), questions, history)
    easy_probability, hard_probability, passed_topic_probability, failed_topic_probability = (
        learner.predict_pass_probabilities(["easy", "hard", "up2", "down2"])
    )
    assert easy_probability > hard_probability
    assert passed_topic_probability > failed_topic_probability


@pytest.mark.parametrize("passed", [True, False])
def test_constant_outcomes_predict_same_outcome(passed):
    model = fit_learner_model(
        build_log_from_rows(
            [
                (f"s{student}", f"q{question}", passed)
                for student in range(20)
                for question in range(4)
            ]
        ),
        0,
        0.3,
    )
    learner = Learner(model, {}, [("q0", passed, nan)])
    assert learner.predict_pass_probabilities(["q1"])[0] == pytest.approx(float(passed), abs=0.1)


@given(
    st.lists(
        st.tuples(
            st.sampled_from("abc"),
            st.sampled_from("xyz"),
            st.booleans(),
            st.sampled_from([nan, 0.0, 5.0, 1e9]),
        ),
        max_size=25,
    )
)
def test_arbitrary_log_yields_probabilities_in_open_unit_interval(rows):
    log = build_log_from_rows(rows, {"x": ("loops",), "y": ("loops", "lists")})
    probabilities = predict_pass_probabilities(fit_learner_model(log, hint_rate=0.2), log)
    assert len(probabilities) == len(rows)
    assert ((probabilities > 0) & (probabilities < 1)).all()


def test_recent_final_failure_counts_as_partial_give_up():
    def fit_give_up_rate(elapsed_days):
        rows = [(f"s{student}", "q", False, 0.0) for student in range(30)]
        model = fit_learner_model(
            build_log_from_rows([*rows, ("latest", "other", True, elapsed_days * 86400.0)])
        )
        return model.norms.profiles["q"].leaving

    assert 0.3 < fit_give_up_rate(elapsed_days=1) < 0.5
    assert fit_give_up_rate(elapsed_days=3) > 0.7


def test_mastery_distinguishes_passed_and_failed_topics():
    questions = {slug: QuestionFacts(slug, (slug,)) for slug in ("lists", "loops", "sets", "new")}
    history = [("loops", False, nan), *[("sets", False, nan)] * 9]
    history += [("sets", True, nan), ("lists", True, nan)]
    mastery = Learner(LearnerModel(), questions, history).compute_mastery()
    assert [(row.topic, row.tried, row.passed, row.solid) for row in mastery] == [
        ("lists", 1, 1, True),
        ("sets", 1, 1, True),
        ("loops", 1, 0, False),
    ]


def test_timing_import_does_not_load_scipy_sklearn_or_pandas():
    script = "import sys, hints.timing; print(*{'scipy', 'sklearn', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.usefixtures("real_data_directory")
@pytest.mark.parametrize("name", ["itap", "cpack"])
def test_model_outperforms_best_lr_on_real_logs(name):
    attempts = load_real_attempts(name)
    auc, reference_auc = (
        roc_auc_score(attempts.passed, predictions)
        for predictions in cross_validate_by_student(attempts, seed=1)
    )
    assert auc > reference_auc > 0.7


@pytest.mark.usefixtures("real_data_directory")
def test_model_meets_auc_target_on_held_out_statics_students():
    attempts = load_real_attempts("statics")
    held_out_mask = attempts.student % 3 == 0
    probabilities = predict_pass_probabilities(
        fit_learner_model(select_rows(attempts, ~held_out_mask)),
        select_rows(attempts, held_out_mask),
    )
    assert roc_auc_score(attempts.passed[held_out_mask], probabilities) >= 0.835
    assert compute_calibration_error(attempts.passed[held_out_mask], probabilities) < 0.02
