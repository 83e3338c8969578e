"""Measure the learner model's speed, and its accuracy against Best-LR on real logs."""

import resource
import time
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
from django.apps import apps
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.measurement import (
    Measurement,
    choose_seed,
    get_real_data_directory,
    measure_median_seconds,
    print_measurements,
)
from benchmarks.sites import get_scratch_directory, initialize_site
from challenge.courses.course_format import read_course
from mining.arrays import Floats, Mask
from mining.attempts import Attempts
from mining.learner.fitting import fit_learner_model
from mining.learner.prediction import predict_pass_probabilities
from mining.learner.rows import select_rows
from mining.learner.scoring import Learner
from mining.simulation.cohort import simulate
lazy from challenge.logs.prediction import build_marked_attempts
lazy from challenge.logs.reader import read_log

FOLD_COUNT = 5
LOG_PATHS = {"itap": "itap/log", "cpack": "cpack/attempts.csv", "statics": "statics/attempts.csv"}


def load_real_attempts(dataset_name: str) -> Attempts:
    # The log readers import Django models, which require `django.setup()`.
    if not apps.ready:
        initialize_site(get_scratch_directory() / "logs")

    log = read_log(get_real_data_directory() / LOG_PATHS[dataset_name], ZoneInfo("UTC"))
    if (course_directory := get_real_data_directory() / dataset_name / "course").is_dir():
        log = replace(
            log,
            topics={
                question.slug: question.topics
                for question in read_course(course_directory).questions
            },
        )
    return build_marked_attempts(log)


def build_best_lr_features(attempts: Attempts) -> sparse.csr_array:
    """Return the Best-LR features of each row.

    They are question and topic indicators, and log counts of earlier passes and failures overall,
    per topic and on the question.
    """
    column_indices_by_key: dict[object, int] = {}
    outcome_counts: dict[tuple[int, object, bool], int] = {}
    cells = []
    log_columns = (attempts.student.tolist(), attempts.question.tolist(), attempts.passed.tolist())
    for row_index, (student_index, question_index, passed) in enumerate(
        zip(*log_columns, strict=True)
    ):
        topics = attempts.questions[question_index].topics
        values: dict[object, float] = dict.fromkeys([question_index, *topics], 1.0)
        for scope in (None, question_index, *topics):
            for outcome in (False, True):
                column_key = ("question" if scope == question_index else (scope,), outcome)
                values[column_key] = np.log1p(
                    outcome_counts.get((student_index, scope, outcome), 0)
                )
            outcome_counts[student_index, scope, passed] = (
                outcome_counts.get((student_index, scope, passed), 0) + 1
            )
        cells += [
            (value, row_index, column_indices_by_key.setdefault(key, len(column_indices_by_key)))
            for key, value in values.items()
        ]
    cell_values, row_indices, column_indices = zip(*cells, strict=True)
    return sparse.csr_array((cell_values, (row_indices, column_indices)))


def cross_validate_by_student(attempts: Attempts, seed: int) -> tuple[Floats, Floats]:
    """Return out-of-fold probabilities of the learner model and Best-LR, split by student."""
    fold = (np.random.default_rng(seed).permutation(len(attempts.students)) % FOLD_COUNT)[
        attempts.student
    ]
    features = build_best_lr_features(attempts)
    predictions, reference_predictions = np.empty(len(attempts)), np.empty(len(attempts))
    for held_out_mask in (fold == fold_index for fold_index in range(FOLD_COUNT)):
        predictions[held_out_mask] = predict_pass_probabilities(
            fit_learner_model(select_rows(attempts, ~held_out_mask)),
            select_rows(attempts, held_out_mask),
        )
        reference_model = LogisticRegression(max_iter=1000).fit(
            features[~held_out_mask], attempts.passed[~held_out_mask]
        )
        reference_predictions[held_out_mask] = reference_model.predict_proba(
            features[held_out_mask]
        )[:, 1]
    return predictions, reference_predictions


def compute_calibration_error(passed: Mask, probabilities: Floats) -> float:
    """Return the mean absolute difference of predicted and observed pass rates over deciles."""
    bins = np.array_split(np.argsort(probabilities), 10)
    return float(
        np.mean(
            [
                abs(passed[row_indices].mean() - probabilities[row_indices].mean())
                for row_indices in bins
            ]
        )
    )


def measure_accuracy(dataset_name: str, seed: int) -> list[Measurement]:
    attempts = load_real_attempts(dataset_name)
    probabilities, measurements = cross_validate_by_student(attempts, seed), []
    score, reference_score = (
        roc_auc_score(attempts.passed, predictions) for predictions in probabilities
    )
    min_auc = max(reference_score, 0.835 if dataset_name == "statics" else 0)
    target = f">= {min_auc:.3f}"
    measurements.append(
        Measurement(
            f"{dataset_name}: AUC",
            f"{score:.3f}",
            f"Best-LR {reference_score:.3f}",
            "",
            target,
            score >= min_auc,
        )
    )
    for label, metric in {
        "log loss": log_loss,
        "calibration error": compute_calibration_error,
    }.items():
        score, reference_score = (
            metric(attempts.passed, predictions) for predictions in probabilities
        )
        measurements.append(
            Measurement(
                f"{dataset_name}: {label}", f"{score:.3f}", f"Best-LR {reference_score:.3f}"
            )
        )
    return measurements


def measure_speed(seed: int) -> list[Measurement]:
    measurements = []
    for student_count in (10_000, 100_000):
        attempts = simulate(student_count, seed).attempts
        start_time = time.perf_counter()
        model = fit_learner_model(attempts, seed, 0.25)
        duration = time.perf_counter() - start_time
        label = f"Fit on {len(attempts):,} simulated rows"
        measurements.append(
            Measurement(label, f"{duration:.1f} s", target="< 60 s", met=duration < 60)
        )
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    measurements.append(
        Measurement("Peak memory", f"{peak_mb:.0f} MB", target="< 1 GB", met=peak_mb < 1024)
    )

    slugs = [question.slug for question in attempts.questions]
    for history_length in (30, 100):
        history = [
            (slugs[step_index // 4], step_index % 4 == 3, 60.0 * step_index)
            for step_index in range(history_length)
        ]
        duration = 1000 * measure_median_seconds(
            lambda history=history: Learner(model, {}, history).predict_pass_probabilities(
                slugs[:6]
            ),
            500,
        )
        label = f"Six chances from a history of {history_length}"
        measurements.append(
            Measurement(label, f"{duration:.2f} ms", target="< 0.5 ms", met=duration < 0.5)
        )
    return measurements


def main() -> None:
    seed = choose_seed()
    print_measurements("The learner model's speed", measure_speed(seed))
    measurements = [
        measurement for name in LOG_PATHS for measurement in measure_accuracy(name, seed)
    ]
    print_measurements(f"The learner model on unseen students ({FOLD_COUNT} folds)", measurements)
