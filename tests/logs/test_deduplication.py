"""Untimed rows are duplicates only if one history is a prefix of the other."""

import json

import pytest

from challenge.submissions.models import Submission


@pytest.mark.parametrize(
    ("histories", "expected_counts"),
    [
        pytest.param(["q0 q0 q0", "q0 q0 q1"], [3, 3], id="diverging"),
        pytest.param(["q0 q0 q0", "q0 q0 q1", "q0 q0 q1", "q0 q0 q0"], [3, 3, 0, 0], id="rerun"),
        pytest.param(["q0 q0", "q0 q0 q1", "q0"], [2, 1, 0], id="longer and shorter copies"),
        pytest.param(["q0 q1", "q1 q0"], [2, 2], id="same rows in another order"),
        pytest.param(["q0", "q0 q0 q0", "q0 q0 q1"], [1, 2, 3], id="diverging from two imports"),
        pytest.param(["p1", "q0 p1", "q0 p1 q1"], [1, 2, 1], id="longer copy of a continuation"),
        pytest.param(["p0", "q0", "p0 p1", "q0 q1", "p0 p1"], [1, 1, 1, 1, 0], id="two logs"),
    ],
)
def test_import_deduplicates_untimed_histories_by_prefix(
    db, run_command, tmp_path, histories, expected_counts
):
    """In `histories`, `q0` encodes a failure on question q and `q1` encodes a pass."""
    path, counts = tmp_path / "log.csv", []
    for history in histories:
        rows = [f"a,{question},{passed}" for question, passed in history.split()]
        path.write_text("\n".join(["student,question,passed", *rows]))
        output = run_command("import_log", path, "--course", "python", "--json")
        counts.append(json.loads(output)["imported"])

    assert counts == expected_counts
    assert Submission.objects.count() == sum(expected_counts)
