"""Measure query count and latency of every page and API list at three cohort sizes."""

from typing import Any

from benchmarks.measurement import Measurement, choose_seed, print_measurements
from benchmarks.sites import copy_site, get_simulated_site, run_in_site
lazy from benchmarks.crawler import crawl_pages

STUDENT_COUNTS = (30, 712, 100_000)


def main(student_counts: tuple[int, ...] = STUDENT_COUNTS) -> None:
    seed, timings_by_site = choose_seed(), []
    for student_count in student_counts:
        with copy_site(get_simulated_site(student_count, seed)) as site_directory:
            timings_by_site.append(run_in_site(site_directory, _crawl_site).result)
    measurements = []
    for page_name in sorted(
        timings_by_site[-1], key=lambda page_name: -timings_by_site[-1][page_name]["seconds"]
    ):
        timings = [site_timings[page_name] for site_timings in timings_by_site]
        largest_timing, query_counts = timings[-1], [timing["queries"] for timing in timings]
        measurements.append(
            Measurement(
                page_name,
                f"{1000 * largest_timing['seconds']:.0f} ms, "
                f"at first {1000 * largest_timing['first_seconds']:.0f}",
                " and ".join(f"{1000 * timing['seconds']:.0f}" for timing in timings[:-1]) + " ms",
                ", ".join(map(str, query_counts)) + " queries",
                "constant queries",
                # Allow one extra query: Django skips one for an empty list, as in a small cohort.
                max(query_counts) <= query_counts[0] + 1,
            )
        )
    smaller_counts_text = " and ".join(
        f"{student_count:,}" for student_count in student_counts[:-1]
    )
    print_measurements(
        f"Pages with {student_counts[-1]:,} simulated students, against {smaller_counts_text}",
        measurements,
    )


def _crawl_site() -> dict[str, dict[str, Any]]:
    timings = crawl_pages()
    return {page_name: vars(timing) for page_name, timing in timings.items()}
