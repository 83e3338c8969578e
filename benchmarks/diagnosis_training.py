"""Retrains the diagnosis's ranker: `.venv/bin/python -m benchmarks.diagnosis_training`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor

from benchmarks.diagnosis_data import FOLD_COUNT, LabelledProgram, load_programs
from benchmarks.measurement import get_real_data_directory
from challenge.submissions.diagnosis.code_diagnosis import create_runner
from hints.diagnosis.analysis import Analysis, analyze_program
from hints.diagnosis.ranking.model import (
    WEIGHTS_PATH,
    LineModel,
    Node,
    Ranker,
    get_calibration_inputs,
)
from judge import Judge

TREE_COUNT, LEARNING_RATE, TREE_DEPTH = 200, 0.06, 5


@dataclass(frozen=True)
class TrainingProgram:
    fold: int
    lines: Sequence[Mapping[str, float]]
    """The features of each candidate line."""
    labels: Sequence[bool]


@dataclass(frozen=True)
class CrossValidation:
    """A model fitted to every fold, and for each fold one fitted to the others."""

    final: LineModel
    by_fold: list[LineModel]


def fit_trees(programs: Sequence[TrainingProgram]) -> LineModel:
    """Fit gradient-boosted trees to the lines of `programs`, and return an uncalibrated model."""
    feature_names = sorted(
        {name for program in programs for line_features in program.lines for name in line_features}
    )
    feature_rows = [
        [line_features.get(name, 0) for name in feature_names]
        for program in programs
        for line_features in program.lines
    ]
    labels = [label for program in programs for label in program.labels]
    # Down-weight programs whose fix changes many lines, because their labels are noisier.
    weights = [max(sum(program.labels), 1) ** -0.5 for program in programs for _ in program.labels]
    classifier = GradientBoostingClassifier(
        init="zero",
        n_estimators=TREE_COUNT,
        learning_rate=LEARNING_RATE,
        max_depth=TREE_DEPTH,
        min_samples_leaf=12,
        max_features=0.12,
        subsample=0.7,
        random_state=0,
    ).fit(np.array(feature_rows, dtype=np.float32), labels, sample_weight=weights)
    return LineModel(feature_names, [_export_tree(tree) for (tree,) in classifier.estimators_], [])


def _export_tree(estimator: DecisionTreeRegressor) -> list[Node]:
    tree = estimator.tree_
    return [
        (int(feature), round(float(threshold), 5), int(left), int(right))
        if left >= 0
        else (-1, round(LEARNING_RATE * float(value), 4), 0, 0)
        for feature, threshold, left, right, value in zip(
            tree.feature,
            tree.threshold,
            tree.children_left,
            tree.children_right,
            tree.value[:, 0, 0],
            strict=True,
        )
    ]


def cross_validate(programs: Sequence[TrainingProgram]) -> CrossValidation:
    """Fit a final model and one per fold to `programs`, calibrated on out-of-fold best lines."""
    programs = [program for program in programs if program.lines]
    models = [
        fit_trees([program for program in programs if program.fold != fold])
        for fold in range(FOLD_COUNT)
    ]
    calibration_rows, labels = [], []
    for program in programs:
        scores = list(map(models[program.fold].score_line, program.lines))
        best_index = scores.index(max(scores))
        calibration_rows.append(get_calibration_inputs(scores)[best_index])
        labels.append(program.labels[best_index])
    inputs, outcomes = np.array(calibration_rows), np.array(labels)
    folds = np.array([program.fold for program in programs])

    def calibrate_model(model: LineModel, excluded_fold: int) -> LineModel:
        training_mask = folds != excluded_fold
        regression = LogisticRegression(alpha=0.1, fit_intercept=False).fit(
            inputs[training_mask], outcomes[training_mask]
        )
        weights = [round(float(weight), 4) for weight in regression.coef_[0]]
        return msgspec.structs.replace(model, calibration=weights)

    fold_models = [calibrate_model(model, fold) for fold, model in enumerate(models)]
    return CrossValidation(calibrate_model(fit_trees(programs), -1), fold_models)


@dataclass(frozen=True)
class AnalyzedProgram:
    program: LabelledProgram
    static: Analysis
    searched: Analysis


def train_rankers(analyzed_programs: Sequence[AnalyzedProgram]) -> tuple[Ranker, list[Ranker]]:
    """Train on `analyzed_programs`. Return the final ranker, and one per fold that excludes it."""
    analyzed_programs = [
        analyzed_program
        for analyzed_program in analyzed_programs
        if analyzed_program.program.is_trainable
    ]
    static_models = cross_validate(
        [
            _label_lines(analyzed_program.program, analyzed_program.static)
            for analyzed_program in analyzed_programs
        ]
    )
    search_models = cross_validate(
        [
            _label_lines(analyzed_program.program, analyzed_program.searched)
            for analyzed_program in analyzed_programs
            if analyzed_program.searched.search
        ]
    )
    correct_flags = [
        analyzed_program.static.rejection.line in analyzed_program.program.lines
        for analyzed_program in analyzed_programs
        if analyzed_program.static.rejection
    ]
    syntax_confidence = round((sum(correct_flags) + 1) / (len(correct_flags) + 2), 3)
    model_pairs = zip(static_models.by_fold, search_models.by_fold, strict=True)
    fold_rankers = [Ranker(*model_pair, syntax_confidence) for model_pair in model_pairs]
    return Ranker(static_models.final, search_models.final, syntax_confidence), fold_rankers


def _label_lines(program: LabelledProgram, analysis: Analysis) -> TrainingProgram:
    candidates = analysis.candidates
    labels = [candidate.line in program.lines for candidate in candidates]
    return TrainingProgram(program.fold, [candidate.features for candidate in candidates], labels)


def write_weights(ranker: Ranker) -> None:
    WEIGHTS_PATH.write_bytes(msgspec.json.encode(ranker) + b"\n")


def retrain_ranker() -> None:
    analyzed_programs = []
    with Judge() as judge:
        for program in load_programs(get_real_data_directory(), judge):
            verdict = judge.judge(program.code, program.spec, stop_at_time_limit=True)
            arguments = program.code, program.question, verdict
            search_analysis = analyze_program(*arguments, create_runner(judge))
            analyzed_programs.append(
                AnalyzedProgram(program, analyze_program(*arguments), search_analysis)
            )
    write_weights(train_rankers(analyzed_programs)[0])
    print(f"Wrote {WEIGHTS_PATH}")


if __name__ == "__main__":
    retrain_ranker()
