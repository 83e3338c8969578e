"""Faults whose cause is on a different line from the failure."""

import textwrap

import pytest

BEST_HEADER, TREES_HEADER = "def best(scores, count):\n", "def by_height(trees):\n"
SELECTION_SORT = """
kept = []
while trees:
    top = trees[0]
    for tree in trees:
        if {test}:
            {step}
    trees.remove({removed})
    kept.append(top)
return kept
"""


def create_selection_sort(test="tree[1] > top[1]", step="top = tree", removed_item="top"):
    return TREES_HEADER + textwrap.indent(
        SELECTION_SORT.format(test=test, step=step, removed=removed_item)[1:], "    "
    )


@pytest.mark.parametrize(
    ("code", "mistake_id", "line"),
    [
        (create_selection_sort(test="tree[1] > trees[0][1]"), "record-not-updated", 6),
        (create_selection_sort(step="tallest = tree"), "stored-never-used", 7),
        (create_selection_sort(removed_item="top[1]"), "missing-item", 8),
        (create_selection_sort().replace("in trees:", "in list:"), "type-for-variable", 5),
    ],
)
def test_selection_sort_fault_is_traced_to_its_cause(code, mistake_id, line, diagnose_program):
    diagnosis = diagnose_program("tallest-first", code)

    assert (diagnosis.mistake, diagnosis.line) == (mistake_id, line)


@pytest.mark.parametrize(
    ("body", "mistake_id", "line"),
    [
        (
            "kept = []\nfor _ in range(count):\n    kept.append(max(scores))\nreturn kept",
            "same-item-again",
            4,
        ),
        (
            "kept = scores[0]\nfor _ in range(count):\n    kept.append(max(scores))\nreturn kept",
            "never-a-list",
            2,
        ),
        (
            "if count == 0:\n    return 0\ntop = max(scores)\nscores.remove(top)\n"
            "return [top] + best(scores, count - 1)",
            "wrong-base-type",
            3,
        ),
        (
            "kept = []\nfor count in scores:\n    kept.append(count)\nreturn kept[:count]",
            "parameter-overwritten",
            3,
        ),
    ],
)
def test_top_k_fault_is_traced_to_its_cause(body, mistake_id, line, diagnose_program):
    diagnosis = diagnose_program("best-scores", BEST_HEADER + textwrap.indent(body, "    "))

    assert (diagnosis.mistake, diagnosis.line) == (mistake_id, line)
