from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec
lazy from rich import box
lazy from rich.table import Column, Table

from challenge.cli.base import HintwiseCommand
from challenge.common.exceptions import UserError
from challenge.gradebook import report_text
from challenge.gradebook.scores_file import iterate_records, read_scores
from mining.discrepancy.results import CLUSTER_THRESHOLD, GROUP_NAMES, Report
lazy from challenge.gradebook.presentation import render_standalone_html
lazy from mining.discrepancy.report import build_discrepancy_report
lazy from mining.discrepancy.scores import collect_scores

MAX_PRINTED_STUDENTS = 15


class Command(HintwiseCommand):
    help = "Reports the topics on which practice and exam marks disagree, from a scores file."
    needs_database = False
    reads_tables = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file",
            type=Path,
            help="CSV, TSV or xlsx with student, assessment, kind, topics, score and max.",
        )
        parser.add_argument("--html", type=Path, metavar="FILE", help="Also write one web page.")
        parser.add_argument(
            "--threshold",
            type=float,
            default=CLUSTER_THRESHOLD,
            help="The discrepancy from which a cluster counts against its topic (%(default)s).",
        )

    def handle(self, file: Path, html: Path | None, threshold: float, **options: Any) -> None:
        if not 0 <= threshold <= 1:
            raise UserError("--threshold must be from 0 to 1.")
        if html and html.resolve() == file.resolve():
            raise UserError("--html would overwrite the scores file. Give it another name.")
        marks = read_scores(file, encoding=options["encoding"])
        report = build_discrepancy_report(collect_scores(iterate_records(marks)), threshold)
        if html:
            html.write_text(render_standalone_html(report, file.name), encoding="utf-8")
        if options["json"]:
            serialized_report = msgspec.to_builtins(report)
            for topic_result in serialized_report["topics"]:
                del topic_result["points"]
            self.print_json(
                {
                    "finding": report_text.describe_finding(report),
                    "cautions": report_text.list_cautions(report),
                }
                | serialized_report
            )
        else:
            self._print_report(report)

    def _print_report(self, report: Report) -> None:
        with self.open_console() as console:
            if not console.is_terminal:
                console.width = 130
            console.print(report_text.describe_finding(report))
            recommendations = report_text.list_recommendations(report)
            for line in recommendations + report_text.list_cautions(report):
                console.print(f"- {line}")
            for table in _build_tables(report):
                if table.row_count:
                    console.print("", table)
            if report.topics:
                console.print(f"\n{_summarize_outliers(report)}")


def _build_tables(report: Report) -> list[Table]:
    def create_table(title: str, *headers: str) -> Table:
        columns = (Column(header, overflow="fold") for header in headers)
        return Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD, padding=0)

    format_points = report_text.format_points
    topic_table = create_table(
        "Discrepancy by topic, in points out of 100",
        *("Topic", "Practice", "Exam", "Students", "Gap (95%)", "With noise", "Chance", "Exam is"),
    )
    for topic_result in report.topics:
        interval_text = report_text.format_interval(topic_result.low, topic_result.high) or "n/a"
        topic_table.add_row(
            *topic_result.key,
            f"{topic_result.students:,}" + ("" if topic_result.conclusive else " (too few)"),
            f"{format_points(topic_result.discrepancy)} ({interval_text})",
            format_points(topic_result.discrepancy_all),
            format_points(topic_result.chance),
            topic_result.direction.removeprefix("exam-"),
        )
    matrix_table = create_table(
        "Matrices", "Practice", "Exam", "Students", "Clusters", "Noise", "Silhouette"
    )
    for matrix in report.matrices:
        count_cells = (f"{count:,}" for count in (matrix.students, matrix.clusters, matrix.noise))
        silhouette_text = "n/a" if matrix.silhouette is None else f"{matrix.silhouette:.2f}"
        matrix_table.add_row(matrix.formative, matrix.summative, *count_cells, silhouette_text)
    printed_students = report.talk_to[:MAX_PRINTED_STUDENTS]
    student_table = create_table(
        f"Students to talk to ({len(printed_students)} of {len(report.talk_to):,})",
        *("Student", "Practice", "Exam", "Gap beyond the class's", "Seen in"),
    )
    for student in printed_students:
        excess_discrepancy_text = report_text.format_signed_points(student.beyond_class)
        agreement_text = f"{student.agreeing} of {student.matrices}"
        student_table.add_row(
            student.student,
            format_points(student.practice),
            format_points(student.exam),
            excess_discrepancy_text,
            agreement_text,
        )
    practice_table = create_table(
        "Practice, weakest first", "Topic", "Students", "Average", "Under half"
    )
    for topic in () if report.leading else report.practice:
        under_half_percentage = f"{topic.share_under_half:.0%}"
        practice_table.add_row(
            topic.topic, f"{topic.students:,}", format_points(topic.mean), under_half_percentage
        )
    return [topic_table, matrix_table, student_table, practice_table]


def _summarize_outliers(report: Report) -> str:
    count_labels = (
        f"{group_name.lower()}: {sum(outlier.group == group for outlier in report.outliers):,}"
        for group, group_name in GROUP_NAMES.items()
    )
    return (
        f"Noise in more than one matrix ({'; '.join(count_labels)}). --json and --html name them."
    )
