import io
import json
import random

import pytest
from django.core.management import CommandError, call_command

OPTIONS = {"outcome": "mark", "arm": "arm", "control": "control", "unit": "class"}
ROWS = [
    f"c{class_index},{'hints' if class_index % 2 else 'control'},{index % 3 or ''},"
    f"{class_index * index % 7 + class_index % 2}"
    for class_index in range(30)
    for index in range(5)
]


def run_analyse(path, **options):
    output = io.StringIO()
    call_command("analyse", path, stdout=output, **OPTIONS | options)
    return output.getvalue()


def get_comparisons(path, **options):
    comparisons = json.loads(run_analyse(path, json=True, **options))["comparisons"]
    return {comparison["arm"]: comparison for comparison in comparisons}


@pytest.fixture
def write_trial_file(tmp_path):
    def write_rows(rows):
        (path := tmp_path / "trial.csv").write_text("\n".join(["class,arm,before,mark", *rows]))
        return path

    return write_rows


def test_analyse_matches_reference_statistics_on_real_trial(real_data_directory):
    practice_comparisons = get_comparisons(
        real_data_directory / "trial/students.csv", outcome="practice"
    )
    exam_comparisons = get_comparisons(real_data_directory / "trial/students.csv", outcome="exam")

    assert [round(practice_comparisons[arm]["effect"], 3) for arm in ("hints", "chat")] == [
        0.383,
        0.197,
    ]
    assert [round(exam_comparisons[arm]["effect"], 3) for arm in ("hints", "chat")] == [
        -0.012,
        -0.026,
    ]
    assert practice_comparisons["hints"]["p"] < 0.001
    assert [exam_comparisons[arm]["p"] for arm in ("hints", "chat")] == pytest.approx(
        [0.77, 0.48], abs=0.015
    )


def test_analyse_is_invariant_to_row_order_and_letter_case(write_trial_file):
    expected = run_analyse(write_trial_file(ROWS), baseline="before", json=True)
    shuffled_rows = random.Random(1).sample(ROWS, len(ROWS))
    shuffled_rows[0] = shuffled_rows[0].upper()

    assert (
        run_analyse(
            write_trial_file(shuffled_rows), baseline="before", control="Control", json=True
        )
        == expected
    )


def test_text_output_starts_with_finding_and_counts_missing_values(write_trial_file):
    text = " ".join(
        run_analyse(write_trial_file([*ROWS, "c1,hints,1,absent"]), baseline="before").split()
    )

    assert text.startswith("Students did better with “hints”")
    assert "Kept without a baseline: 60. Left out for having no outcome: 1." in text


def test_analyse_reports_insufficient_data_for_two_units(write_trial_file):
    result = get_comparisons(write_trial_file(ROWS[:10]))["hints"]

    assert (result["effect"], result["p"], result["low"]) == (pytest.approx(3), None, None)
    assert "So few" in result["too_little_data"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([*ROWS, "c0,hints,1,1"], {}, 'row 152.*"c0" is in "hints" here but in "control" in row 2'),
        ([*ROWS, ",hints,1,1"], {}, "row 152.*empty"),
        ([*ROWS, "c1,hints,1,good"], {}, "row 152.*good"),
        (ROWS, {"control": "none"}, "The arms are: control, hints"),
        (ROWS, {"outcome": "exam"}, 'no column "exam"'),
        (ROWS, {"baseline": "mark"}, "different columns"),
        (ROWS[:5], {}, "nothing to compare"),
        ([], {}, "no students"),
    ],
)
def test_analyse_rejects_invalid_file_or_option(write_trial_file, rows, options, message):
    with pytest.raises(CommandError, match=message):
        run_analyse(write_trial_file(rows), **options)
