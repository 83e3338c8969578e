import json
import re

import pytest
from django.core.management import CommandError

from challenge.tables import format_csv
from tests.gradebook.cohort import COLUMNS, generate_score_rows
from tests.tables.workbooks import FormattedCell, build_workbook

HEADER = "student,assessment,kind,topics,score,max\n"


@pytest.fixture
def run_discrepancy(run_command, tmp_path):
    def run_discrepancy_command(text, *options):
        (tmp_path / "scores.csv").write_text(text, encoding="utf-8")
        return run_command("discrepancy", tmp_path / "scores.csv", *options)

    return run_discrepancy_command


def generate_scores_csv(**simulation_options):
    return format_csv(COLUMNS, (row.values() for row in generate_score_rows(**simulation_options)))


def test_json_output_lists_topics_without_database(run_discrepancy):
    csv_body = "007,Lab,formative,a|b,8,10\n007,Exam,summative,a,1,4\n007,Exam,summative,a,3,4\n"
    csv_body += (
        "007,Exam,summative,b,100%,4\n7,Lab,formative,a|b,5,10\n7,Exam,summative,a,absent,\n"
    )
    output = json.loads(run_discrepancy(HEADER + csv_body, "--json"))
    keys = ("topic", "formative", "summative", "students", "discrepancy", "discrepancy_all")
    assert [[row[key] for key in keys] for row in output["topics"]] == [
        ["a", "Lab", "Exam", 1, 0.3, 0.3],
        ["b", "Lab", "Exam", 1, 0.2, 0.2],
    ]
    assert output["outliers"] == []
    assert "too few students" in output["finding"]


def test_output_ignores_letter_case_and_row_order(run_discrepancy):
    header, *rows = generate_scores_csv().splitlines()
    reordered_lines = [header.upper(), *reversed(rows[1:]), rows[0].upper()]
    assert run_discrepancy("\n".join(reordered_lines), "--json") == run_discrepancy(
        generate_scores_csv(), "--json"
    )


def test_case_variant_ids_are_distinct_when_they_share_an_item(run_discrepancy):
    rows = "aB,Lab,formative,a,1,1\nAb,Lab,formative,a,0,1\n"
    assert json.loads(run_discrepancy(HEADER + rows, "--json"))["students"] == 2


def test_text_and_html_output_include_finding_and_student_ids(run_discrepancy, tmp_path):
    text = generate_scores_csv(
        penalties_by_topic={"recursion": 0.4}, high_low_outlier_count=1
    ).replace("pupil-0,", "<b>x,")
    output = run_discrepancy(text, "--html", tmp_path / "report.html")
    assert output.startswith("Review Recursion first.")
    assert "<b>x" in output
    report_html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Review Recursion first." in report_html
    assert "&lt;b&gt;x" in report_html
    assert not re.search(r"<(link|img)\b|<script[^>]* src=", report_html)


def test_practice_dated_after_exam_is_excluded(run_discrepancy):
    rows = "1,Lab,formative,a,1,1,2025-03-02\n1,Exam,summative,a,0,1,2025-03-01\n"
    output = json.loads(run_discrepancy(HEADER.replace("\n", ",time\n") + rows, "--json"))
    assert output["topics"] == []


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "has no scores"),
        ("1,Lab,formative,a,11,10", 'row 2, column "score": 11 is over the maximum of 10'),
        ("1,Lab,formative,a,-1,10", "below zero"),
        ("1,Lab,formative,a,1,0", 'row 2, column "max"'),
        ("1,Lab,other,a,1,1", 'row 2, column "kind"'),
        ("1,Lab,formative,,1,1", 'row 2, column "topics"'),
        (",Lab,formative,a,1,1", 'row 2, column "student"'),
        ("1,Lab,formative,a,1,1\n2,Lab,summative,a,1,1", "row 3.*other kind"),
    ],
)
def test_invalid_cell_error_includes_location(run_discrepancy, rows, message):
    with pytest.raises(CommandError, match=message):
        run_discrepancy(HEADER + rows)


def test_conflicting_scores_for_same_item_are_rejected(run_discrepancy):
    rows = "1,Lab,formative,a,1,2,Q1\n1,Lab,formative,a,2,2,Q1"
    with pytest.raises(CommandError, match=r"row 3.*row 2 has another score"):
        run_discrepancy(HEADER.replace("\n", ",item\n") + rows)


def test_epm_scores_produce_row_per_lab_and_sitting(run_command, real_data_directory):
    output = json.loads(
        run_command("discrepancy", real_data_directory / "epm/scores.csv", "--json")
    )
    assert sorted(row["students"] for row in output["topics"]) == [52] * 5 + [62] * 5


def test_oulad_scores_produce_caution_outliers_and_short_talk_to_list(
    run_command, real_data_directory
):
    output = json.loads(
        run_command("discrepancy", real_data_directory / "oulad/scores.csv", "--json")
    )
    assert any("cannot separate topics" in caution for caution in output["cautions"])
    assert len(output["outliers"]) > 1168 / 2
    assert 0 < len(output["talk_to"]) < 1168 * 0.05


def test_finding_lists_tied_topics_together(run_discrepancy):
    text = generate_scores_csv(penalties_by_topic={"recursion": 0.4})
    tied_rows = [row.replace("recursion", "recursion|stacks") for row in text.splitlines()]
    assert run_discrepancy("\n".join(tied_rows)).startswith("Review Recursion and Stacks.")


@pytest.mark.parametrize(
    ("maximum", "practice", "exam"), [(100, 0.9, 0.4), (FormattedCell(0.5), 0.45, 0.2)]
)
def test_percentage_cells_parse_as_fractions(run_command, tmp_path, maximum, practice, exam):
    rows = [["student", "assessment", "kind", "topics", "score", "max"]]
    for student in range(12):
        rows.append([student, "Lab", "formative", "loops", FormattedCell(practice), maximum])
        rows.append([student, "Exam", "summative", "loops", FormattedCell(exam), maximum])
    (path := tmp_path / "scores.xlsx").write_bytes(build_workbook(Scores=rows))
    (topic,) = json.loads(run_command("discrepancy", path, "--json"))["topics"]
    assert (topic["practice_mean"], topic["exam_mean"]) == pytest.approx((0.9, 0.4))


def test_encoding_option_decodes_a_legacy_file(run_command, tmp_path):
    text = "student,assessment,kind,topics,score,max\n1,Lab,formative,pętle,1,2\n"
    (path := tmp_path / "scores.csv").write_bytes(text.encode("cp1250"))
    report = json.loads(run_command("discrepancy", path, "--json", "--encoding", "cp1250"))
    assert [row["topic"] for row in report["practice"]] == ["pętle"]
