"""Fit and apply the learner model to log files, without a course or database."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from challenge.logs.log import Log, normalize_question_name
from mining.attempts import Attempts, QuestionFacts
from mining.learner.fitting import fit_learner_model
from mining.learner.prediction import predict_pass_probabilities


def predict_log(training_log: Log, test_log: Log) -> list[float]:
    """Return a pass probability for each row of `test`. Unmarked rows do not update the model."""
    model = fit_learner_model(build_marked_attempts(training_log))
    names_by_key = {normalize_question_name(name): name for name in model.norms.profiles}
    row_indexes = _sort_rows_chronologically(test_log)
    is_marked = np.array(
        [test_log.passed[row_index] is not None for row_index in row_indexes], np.bool_
    )
    test_attempts = _build_attempts(test_log, row_indexes)
    questions = (
        replace(
            question, slug=names_by_key.get(normalize_question_name(question.slug), question.slug)
        )
        for question in test_attempts.questions
    )
    probabilities = np.empty(len(test_log))
    probabilities[row_indexes] = predict_pass_probabilities(
        model, replace(test_attempts, questions=tuple(questions)), is_marked
    )
    return list(probabilities.tolist())


def build_marked_attempts(log: Log) -> Attempts:
    """Return the rows of `log` that have a student, a question and a mark."""
    complete_row_indexes = (
        row_index
        for row_index in _sort_rows_chronologically(log)
        if log.student[row_index] and log.question[row_index]
    )
    return _build_attempts(
        log, [row_index for row_index in complete_row_indexes if log.passed[row_index] is not None]
    )


def _build_attempts(log: Log, row_indexes: list[int]) -> Attempts:
    def encode_column(column: list[str]) -> tuple[list[str], NDArray[np.int32]]:
        names = sorted({column[row_index] for row_index in row_indexes})
        indexes_by_name = {name: index for index, name in enumerate(names)}
        return names, np.fromiter(
            (indexes_by_name[column[row_index]] for row_index in row_indexes), np.int32
        )

    (students, student_indexes), (questions, question_indexes) = (
        encode_column(log.student),
        encode_column(log.question),
    )
    times = (log.time[row_index] for row_index in row_indexes)
    return Attempts(
        students=tuple(students),
        questions=tuple(QuestionFacts(name, log.topics.get(name, ())) for name in questions),
        topics=(),
        student=student_indexes,
        question=question_indexes,
        passed=np.fromiter((bool(log.passed[row_index]) for row_index in row_indexes), np.bool_),
        time=np.fromiter((time.timestamp() if time else np.nan for time in times), np.float64),
        diagnosed=np.full(len(row_indexes), -1, np.int32),
    )


def _sort_rows_chronologically(log: Log) -> list[int]:
    return [
        row_index for row_indexes in log.build_histories().values() for row_index in row_indexes
    ]
