from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.table import Table

from challenge.cli.base import HintwiseCommand
from challenge.experiments import messages
from challenge.experiments.external import Analysis, Columns, analyze_file
from mining.trials.results import Comparison, Difference


class Command(HintwiseCommand):
    help = "Analyses a randomised trial from a file with a row for each student."
    needs_database = False
    reads_tables = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV, TSV or xlsx.")
        parser.add_argument("--outcome", required=True, metavar="COL", help="What was measured.")
        parser.add_argument("--arm", required=True, metavar="COL", help="Each student's arm.")
        parser.add_argument("--control", required=True, metavar="VALUE", help="The control arm.")
        parser.add_argument(
            "--unit",
            required=True,
            metavar="COL",
            help="What was randomised: school, class or student.",
        )
        parser.add_argument(
            "--baseline", metavar="COL", help="A score from before the trial, to adjust for."
        )

    def handle(self, file: Path, control: str, json: bool, **options: Any) -> None:
        columns = Columns(options["outcome"], options["arm"], options["unit"], options["baseline"])
        analysis = analyze_file(file, columns, control, options["encoding"])
        if json:
            comparisons = [
                _serialize_comparison(*arm_comparison)
                for arm_comparison in analysis.comparisons.items()
            ]
            self.print_json(asdict(analysis) | {"comparisons": comparisons})
        else:
            self._print_analysis(analysis, columns)

    def _print_analysis(self, analysis: Analysis, columns: Columns) -> None:
        table = Table("Arm", "Students", "Units", "Mean", "SD", "Relative", "In SDs", "Uncorrected")
        for arm_name, arm_summary in analysis.arms.items():
            cells = [_format_cell(arm_summary.mean, ".3f"), _format_cell(arm_summary.sd, ".3f")]
            if isinstance(comparison := analysis.comparisons.get(arm_name), Difference):
                cells += [
                    _format_cell(comparison.relative, "+.1%"),
                    _format_cell(comparison.standardised, "+.2f"),
                ]
                cells.append(messages.format_p_value(comparison.p))
            table.add_row(arm_name, f"{arm_summary.students:,}", f"{arm_summary.units:,}", *cells)

        with self.open_console() as console:
            for arm_name, comparison in analysis.comparisons.items():
                console.print(
                    messages.describe_comparison(
                        arm_name, analysis.control, columns.outcome, comparison, 3
                    )
                )
            console.print(table, " ".join(_build_footnotes(analysis, columns)))


def _serialize_comparison(arm_name: str, comparison: Comparison) -> dict[str, object]:
    if isinstance(comparison, Difference):
        return {"arm": arm_name} | asdict(comparison)
    null_fields = dict.fromkeys(["low", "high", "p"])
    return {
        "arm": arm_name,
        "effect": comparison.effect,
        **null_fields,
        "too_little_data": comparison.reason,
    }


def _format_cell(number: float | None, format_spec: str) -> str:
    return "" if number is None else format(number, format_spec)


def _build_footnotes(analysis: Analysis, columns: Columns) -> list[str]:
    footnotes = [f"The test shuffles each {columns.unit} whole."]
    if len(analysis.comparisons) > 1:
        footnotes.append("Corrected p-values allow for comparing several arms (Holm).")
    if columns.baseline:
        footnotes.append(f"Differences are adjusted for {columns.baseline}.")
    if analysis.without_baseline:
        footnotes.append(f"Kept without a baseline: {analysis.without_baseline:,}.")
    if analysis.without_outcome:
        footnotes.append(f"Left out for having no outcome: {analysis.without_outcome:,}.")
    return footnotes
