"""Measure noise removal against scikit-learn's OPTICS, report scaling and false positives."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.cluster import OPTICS

from benchmarks.measurement import (
    Measurement,
    choose_seed,
    measure_median_seconds,
    print_measurements,
)
from challenge.tables import generate_csv_lines
from mining.discrepancy.clustering import NOISE, cluster_points
from mining.discrepancy.matrices import build_matrices
from mining.discrepancy.report import build_discrepancy_report
from mining.discrepancy.scores import collect_scores
from mining.discrepancy.simulation import PAPER_STUDENT_COUNT, simulate_records

COHORT_COUNT = 100
# A child process inherits its parent's peak RSS, so measure from a small intermediate process.
PEAK_MEMORY_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure_noise_removal(
    rng: np.random.Generator, student_count: int, max_mark: int, target: str
) -> Measurement:
    records = simulate_records(
        rng, student_count, max_lab_mark=max(max_mark, 10), max_exam_mark=max_mark
    )
    points = next(build_matrices(collect_scores(records))).build_points()
    seconds = measure_median_seconds(lambda: cluster_points(points))
    start_time = time.perf_counter()
    with np.errstate(divide="ignore"):
        labels = OPTICS(min_samples=3).fit(points).labels_
    reference_seconds = time.perf_counter() - start_time
    return Measurement(
        f"Noise removal, {student_count:,} students, exam marks out of {max_mark}",
        f"{seconds * 1000:.1f} ms, {(cluster_points(points).labels == NOISE).sum()} noise",
        f"scikit-learn {reference_seconds:.1f} s, {(labels == NOISE).sum()} noise",
        f"{reference_seconds / seconds:,.0f}x",
        target,
        reference_seconds / seconds >= 10 if target else None,
    )


def measure_command(rng: np.random.Generator, student_count: int) -> tuple[float, float]:
    """Return the command's (seconds, peak megabytes) for `student_count` students.

    Marks are out of 100, because few ties make clustering slowest.
    """
    records = simulate_records(rng, student_count, max_lab_mark=100, max_exam_mark=100)
    kinds = ("formative", "summative")
    rows = (
        (
            student,
            item.assessment,
            kinds[item.summative],
            "|".join(item.topics),
            round(score * 100),
            100,
        )
        for student, item, score, *_ in records
    )
    with tempfile.TemporaryDirectory() as directory:
        scores_path = Path(directory, "scores.csv")
        with scores_path.open("w", encoding="utf-8", newline="") as file:
            header = ("student", "assessment", "kind", "topics", "score", "max")
            file.writelines(generate_csv_lines(header, rows))
        executable = Path(sys.executable).with_name("hintwise")
        start_time = time.perf_counter()
        peak_kilobytes = subprocess.check_output(
            [
                sys.executable,
                "-c",
                PEAK_MEMORY_SCRIPT,
                executable,
                "discrepancy",
                scores_path,
                "--json",
            ],
            env=os.environ | {"HINTWISE_HOME": directory},
        )
        return time.perf_counter() - start_time, int(peak_kilobytes) / 1024


def measure_report_scaling(rng: np.random.Generator) -> list[Measurement]:
    small_seconds, _ = measure_command(rng, 10_000)
    large_seconds, peak_megabytes = measure_command(rng, 100_000)
    label = "The discrepancy command, 100,000 students"
    return [
        Measurement(
            f"{label}: memory",
            f"{peak_megabytes:.0f} MB",
            target="under 1 GB",
            met=peak_megabytes < 1000,
        ),
        Measurement(
            f"{label}: time",
            f"{large_seconds:.1f} s",
            f"10,000 students {small_seconds:.1f} s",
            f"{large_seconds / small_seconds:.1f}x the time",
            "at most 12x",
            large_seconds / small_seconds <= 12,
        ),
    ]


def measure_accuracy(rng: np.random.Generator) -> list[Measurement]:
    false_positive_rates, recovered_topic_count, recovered_student_count = [], 0, 0
    for _ in range(COHORT_COUNT):
        false_positive_rates.append(
            len(build_discrepancy_report(collect_scores(simulate_records(rng))).talk_to)
            / PAPER_STUDENT_COUNT
        )
        records = simulate_records(
            rng,
            penalties_by_topic={"recursion": 0.2},
            high_low_outlier_count=12,
            low_high_outlier_count=8,
        )
        report = build_discrepancy_report(collect_scores(records))
        recovered_topic_count += report.topics[0].topic == "recursion"
        recovered_student_count += sum(
            int(flagged_student.student) < 20 for flagged_student in report.talk_to
        )
    label = f"{COHORT_COUNT} simulated classes of {PAPER_STUDENT_COUNT}"
    return [
        Measurement(
            f"{label}: listed with nothing planted",
            f"{np.mean(false_positive_rates):.1%}, at worst {max(false_positive_rates):.1%}",
            target="at most 5%",
            met=max(false_positive_rates) <= 0.05,
        ),
        Measurement(
            f"{label}: planted topic ranked first", f"{recovered_topic_count / COHORT_COUNT:.0%}"
        ),
        Measurement(
            f"{label}: planted students listed",
            f"{recovered_student_count / COHORT_COUNT / 20:.1%}",
        ),
    ]


def main() -> None:
    rng = np.random.default_rng(choose_seed())
    measurements = [
        measure_noise_removal(rng, 20_000, 4, target="at least 10x"),
        measure_noise_removal(rng, 5_000, 100, target=""),
        *measure_report_scaling(rng),
        *measure_accuracy(rng),
    ]
    print_measurements("Topic discrepancy", measurements)
