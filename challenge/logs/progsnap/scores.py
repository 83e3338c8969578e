"""Derive a submission's missing score from its associated events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from challenge.tables import Table, cells, normalize_column_name

# A weighted mean of passed tests can fall short of 1 by a rounding error.
MIN_PASSING_SCORE = 1 - 1e-6
TEST_RESULTS = {"success": True, "timeout": False, "error": False, "testfailed": False}


def is_passed(is_correct: bool | None, score: float | None) -> bool | None:
    return score > MIN_PASSING_SCORE if is_correct is None and score is not None else is_correct


def read_scores(
    table: Table, event_types: Sequence[str], is_submission: Sequence[bool]
) -> list[float | None]:
    """Return a score for each row. `event_types` are normalized by `normalize_column_name`."""
    scores = table.parse_numbers("Score")
    for row_index, score in enumerate(scores):
        if (
            score
            and not 0 <= score <= 1
            and (is_submission[row_index] or event_types[row_index] == "runtest")
        ):
            raise table.build_cell_error(row_index, "Score", "a ProgSnap2 score is from 0 to 1.")
    unscored_row_indexes = [
        row_index
        for row_index, score in enumerate(scores)
        if score is None and is_submission[row_index]
    ]
    if not unscored_row_indexes:
        return scores

    correct_flags = table.parse_booleans("Correct")
    for row_index, score in list(
        _iterate_mean_test_scores(table, event_types, scores, unscored_row_indexes)
    ):
        scores[row_index] = score
    unmarked_row_indexes = [
        row_index
        for row_index in unscored_row_indexes
        if scores[row_index] is None and correct_flags[row_index] is None
    ]
    for row_index in _find_compile_failures(table, event_types, unmarked_row_indexes):
        scores[row_index] = 0.0
    return scores


def _iterate_mean_test_scores(
    table: Table, event_types: Sequence[str], scores: Sequence[float | None], row_indexes: list[int]
) -> Iterator[tuple[int, float]]:
    """Yield (row index, mean test score) for each of `row_indexes` with non-extra-credit tests."""
    test_row_indexes = [
        row_index for row_index, event_type in enumerate(event_types) if event_type == "runtest"
    ]
    if not test_row_indexes:
        return
    results, correct_flags = table.parse_strings("ExecutionResult"), table.parse_booleans("Correct")
    extra_credit_scores = table.parse_numbers("ExtraCreditScore")
    parent_ids, execution_ids = (
        table.parse_strings("ParentEventID"),
        table.parse_strings("ExecutionID"),
    )
    scores_by_parent, scores_by_execution = defaultdict(list), defaultdict(list)
    for row_index in test_row_indexes:
        score = scores[row_index]
        if score is None and extra_credit_scores[row_index] is None:
            score = (
                _parse_test_result(table, row_index, results[row_index])
                if results[row_index]
                else correct_flags[row_index]
            )
        if score is not None and parent_ids[row_index]:
            scores_by_parent[parent_ids[row_index]].append(score)
        if score is not None and execution_ids[row_index]:
            scores_by_execution[execution_ids[row_index]].append(score)
    event_ids = table.parse_strings("EventID")
    for row_index in row_indexes:
        if test_scores := scores_by_parent.get(event_ids[row_index]) or scores_by_execution.get(
            execution_ids[row_index]
        ):
            yield row_index, fmean(test_scores)


def _parse_test_result(table: Table, row_index: int, result: str) -> bool | None:
    """Parse `result`, accepting boolean values such as "pass". A custom `X-` value is False."""
    if (key := normalize_column_name(result)) in TEST_RESULTS or result.startswith("X-"):
        return TEST_RESULTS.get(key, False)
    try:
        return cells.parse_boolean(result)
    except ValueError:
        message = "a test's result is Success, Timeout, Error or TestFailed."
        raise table.build_cell_error(row_index, "ExecutionResult", message) from None


def _find_compile_failures(
    table: Table, event_types: Sequence[str], row_indexes: list[int]
) -> list[int]:
    """Return the `row_indexes` whose code failed to compile, or whose own run ended in an error.

    The specification does not link a Compile to a Submit, so any shared id counts as a link.
    """
    if not row_indexes:
        return []
    event_ids, parent_ids = table.parse_strings("EventID"), table.parse_strings("ParentEventID")
    execution_ids, state_ids = (
        table.parse_strings("ExecutionID"),
        table.parse_strings("CodeStateID"),
    )
    subject_ids = table.parse_strings("SubjectID")
    compile_results = table.convert_column("CompileResult", normalize_column_name)
    run_results = table.convert_column("ExecutionResult", normalize_column_name)

    def get_links(row_index: int) -> set[tuple[str, str, str]]:
        ids = [("event", event_ids[row_index]), ("execution", execution_ids[row_index])]
        ids += [("state", state_ids[row_index])]
        return {(subject_ids[row_index], kind, value) for kind, value in ids if value}

    error_parent_ids = {
        parent_id
        for parent_id, event_type in zip(parent_ids, event_types, strict=True)
        if parent_id and event_type == "compileerror"
    }
    failed_links = set()
    for row_index, event_type in enumerate(event_types):
        has_error = (
            compile_results[row_index] == "error" or event_ids[row_index] in error_parent_ids
        )
        if event_type == "compileerror" or (event_type == "compile" and has_error):
            failed_links |= get_links(row_index) | {
                (subject_ids[row_index], "event", parent_ids[row_index])
            }
        elif event_type == "runprogram" and run_results[row_index] == "error":
            failed_links.add((subject_ids[row_index], "execution", execution_ids[row_index]))
    return [
        row_index for row_index in row_indexes if not failed_links.isdisjoint(get_links(row_index))
    ]
