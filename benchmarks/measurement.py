"""Shared benchmark utilities: timing, seeds, real data and the results table."""

import os
import secrets
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table


@dataclass(frozen=True)
class Measurement:
    label: str
    value: str
    reference: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def print_measurements(title: str, measurements: Iterable[Measurement]) -> None:
    table = Table("Work", "Hintwise", "Against", "Ratio", "Target", "", title=title)
    for measurement in measurements:
        outcome = {True: "met", False: "MISSED", None: ""}[measurement.met]
        table.add_row(
            measurement.label,
            measurement.value,
            measurement.reference,
            measurement.ratio,
            measurement.target,
            outcome,
        )
    Console(markup=False, width=None if sys.stdout.isatty() else 170).print(table)


def measure_median_seconds(operation: Callable[[], object], repeat_count: int = 5) -> float:
    durations = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        operation()
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations)


def choose_seed() -> int:
    """Return HINTWISE_BENCHMARK_SEED if it is set, else a random seed."""
    seed = int(os.environ.get("HINTWISE_BENCHMARK_SEED") or secrets.randbelow(1_000_000))
    print(f"seed {seed}")
    return seed


def get_real_data_directory() -> Path:
    default_directory = Path(__file__).parents[2] / "shared" / "data"
    directory = Path(os.environ.get("HINTWISE_TEST_DATA", default_directory))
    if not directory.is_dir():
        raise SystemExit("This benchmark needs the real data sets: set HINTWISE_TEST_DATA.")
    return directory
