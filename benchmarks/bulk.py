"""Measure how imports, exports, reports and backups scale from 10,000 to 100,000 students."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

from benchmarks.isolation import Cost
from benchmarks.measurement import Measurement, choose_seed, print_measurements
from benchmarks.sites import (
    COURSE_SLUG,
    copy_site,
    get_simulated_site,
    monitor_write_lock,
    run_in_site,
)
from challenge.cli.main import main as run_cli
lazy from benchmarks import staff_operations

STUDENT_COUNT = 100_000
MAX_TIME_RATIO = 12

OperationResult = tuple[str, Cost, float | None]
"""(label, cost, maximum lock wait of a concurrent writer in seconds)."""


def main(student_count: int = STUDENT_COUNT) -> None:
    seed = choose_seed()
    small_results, large_results = (
        list(measure_operations(get_simulated_site(cohort_size, seed)))
        for cohort_size in (student_count // 10, student_count)
    )
    measurements = [
        Measurement(
            label,
            f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB"
            + ("" if lock_wait is None else f", others wait up to {lock_wait:.2f} s"),
            f"{small_cost.seconds:.1f} s, {small_cost.peak_mb:.0f} MB",
            f"{cost.seconds / small_cost.seconds:.1f} times the time",
            f"at most {MAX_TIME_RATIO}",
            cost.seconds <= MAX_TIME_RATIO * small_cost.seconds,
        )
        for (label, cost, lock_wait), (_, small_cost, _) in zip(
            large_results, small_results, strict=True
        )
    ]
    print_measurements(
        f"{student_count:,} simulated students, against {student_count // 10:,}", measurements
    )


def measure_operations(source_directory: Path) -> Iterator[OperationResult]:
    with (
        copy_site(source_directory) as site_directory,
        copy_site(None) as import_site_directory,
        copy_site(None) as restore_site_directory,
    ):
        log_path, backup_path, gradebook_path = (
            site_directory.parent / name for name in ("log", "backup", "marks.csv")
        )
        yield _time_operation(
            "export_log", site_directory, "command", "export_log", log_path, "--course", COURSE_SLUG
        )
        run_in_site(import_site_directory, _run_operation, "command", "migrate")
        yield _time_operation(
            "import_log",
            import_site_directory,
            "command",
            "import_log",
            log_path,
            "--course",
            COURSE_SLUG,
        )
        yield _time_operation("backup", site_directory, "command", "backup", backup_path)
        # An empty site has no concurrent writers, so do not measure lock waits.
        yield (
            "restore",
            run_in_site(restore_site_directory, _run_operation, "command", "restore", backup_path),
            None,
        )
        yield _time_operation("Marks export", site_directory, "export_marks")
        yield _time_operation("Weekly report", site_directory, "generate_weekly_report")
        yield _time_operation(
            "Experiment: draw and first results", site_directory, "randomize_experiment"
        )
        yield _time_operation("Experiment: final results", site_directory, "finish_experiment")
        run_in_site(site_directory, _run_operation, "write_gradebook", gradebook_path)
        yield _time_operation(
            "Gradebook: upload and preview", site_directory, "preview_gradebook", gradebook_path
        )
        yield _time_operation("Gradebook: save", site_directory, "confirm_gradebook")


def _time_operation(
    label: str, site_directory: Path, operation_name: str, *arguments: object
) -> OperationResult:
    with monitor_write_lock(site_directory) as lock_waits:
        cost = run_in_site(site_directory, _run_operation, operation_name, *arguments)
    print(f"{label}: {cost.seconds:.1f} s, others wait up to {max(lock_waits):.2f} s", flush=True)
    return label, cost, max(lock_waits)


def _run_operation(operation_name: str, *arguments: object) -> None:
    if operation_name != "command":
        getattr(staff_operations, operation_name)(*arguments)
        return
    sys.argv = ["hintwise", *map(str, arguments)]
    try:
        with redirect_stdout(StringIO()), redirect_stderr(stderr := StringIO()):
            run_cli()
    except SystemExit:
        raise RuntimeError(stderr.getvalue()) from None
