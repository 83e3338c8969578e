"""Compare mining 100,000 simulated students with a reference script, and measure its scaling."""

import math
from pathlib import Path

from benchmarks.isolation import measure_in_subprocess
from benchmarks.measurement import Measurement, choose_seed, print_measurements
from benchmarks.reference_mining import run_reference_mining
from benchmarks.sites import COURSE_SLUG, get_simulated_site, monitor_write_lock, run_in_site
from challenge.courses.content.topics import get_builtin_topics
from mining.classic.findings import ABILITIES, MiningResult
from mining.classic.pipeline import mine_classic
lazy from challenge.courses.queries import get_course_by_slug
lazy from challenge.nightly.actions.mining import run_mining
lazy from challenge.nightly.queries.attempts import load_attempts

STUDENT_COUNT = 100_000


def main() -> None:
    seed = choose_seed()
    small_site_directory = get_simulated_site(STUDENT_COUNT // 10, seed)
    large_site_directory = get_simulated_site(STUDENT_COUNT, seed)
    print_measurements(
        f"Mining, {STUDENT_COUNT:,} simulated students",
        measure_classic_mining(large_site_directory)
        + measure_job_scaling(small_site_directory, large_site_directory),
    )


def measure_classic_mining(site_directory: Path) -> list[Measurement]:
    cost = run_in_site(site_directory, mine_from_database)
    areas_by_topic = {topic.slug: topic.area for topic in get_builtin_topics()}
    reference_cost = measure_in_subprocess(
        run_reference_mining, str(site_directory / "hintwise.sqlite3"), areas_by_topic
    )
    findings, speedup = cost.result.findings, reference_cost.seconds / cost.seconds
    results_match = {
        (rule.earlier, rule.later) for rule in findings.rules
    } == reference_cost.result["rules"].keys()
    results_match &= math.isclose(
        findings.give_up_point.mean, reference_cost.result["give_up_point"]
    )
    reference_abilities = reference_cost.result["ability"].map(ABILITIES.__getitem__)
    agreement_rate = (
        reference_abilities == reference_abilities.index.map(cost.result.ability)
    ).mean()
    return [
        Measurement("Rules and give-up point", "", "", "", "the same", results_match),
        Measurement("Students in the same ability group", f"{agreement_rate:.1%}"),
        Measurement(
            "Classic mining",
            f"{cost.seconds:.1f} s",
            f"{reference_cost.seconds:.1f} s",
            f"{speedup:.1f} times as fast",
            "4 times",
            speedup >= 4,
        ),
        Measurement(
            "Its peak memory",
            f"{cost.peak_mb:.0f} MB",
            f"{reference_cost.peak_mb:.0f} MB",
            target="under 1 GB",
            met=cost.peak_mb < 1000,
        ),
    ]


def measure_job_scaling(
    small_site_directory: Path, large_site_directory: Path
) -> list[Measurement]:
    with monitor_write_lock(small_site_directory) as small_waits:
        small_cost = run_in_site(small_site_directory, run_mining_job)
    with monitor_write_lock(large_site_directory) as large_waits:
        large_cost = run_in_site(large_site_directory, run_mining_job)
    time_ratio = large_cost.seconds / small_cost.seconds
    return [
        Measurement(
            "Whole job, against a tenth of the size",
            f"{large_cost.seconds:.1f} s",
            f"{small_cost.seconds:.1f} s",
            f"{time_ratio:.1f} times the time",
            "at most 12",
            time_ratio <= 12,
        ),
        Measurement(
            "Its peak memory", f"{large_cost.peak_mb:.0f} MB", f"{small_cost.peak_mb:.0f} MB"
        ),
        Measurement(
            "Longest wait to write", f"{max(large_waits):.2f} s", f"{max(small_waits):.2f} s"
        ),
    ]


def mine_from_database() -> MiningResult:

    return mine_classic(load_attempts(get_course_by_slug(COURSE_SLUG), diagnoses=False))


def run_mining_job() -> None:

    run_mining(get_course_by_slug(COURSE_SLUG))
