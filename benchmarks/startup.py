"""Compare command start-up time with `django-admin check` on an empty project."""

import compileall
import re
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.measurement import Measurement, measure_median_seconds, print_measurements
from benchmarks.sites import build_site_environment, get_scratch_directory
from tests.server import HINTWISE_EXECUTABLE

DJANGO_ADMIN = str(Path(sys.executable).with_name("django-admin"))
PROJECT_ROOT = Path(__file__).parents[1]
EXAMPLE_COURSE_DIRECTORY = PROJECT_ROOT / "challenge" / "courses" / "example"
QUESTION_DIRECTORY = EXAMPLE_COURSE_DIRECTORY / "questions" / "leg-count"
ITERATION_COUNT = 9


def main() -> None:
    # Precompile bytecode, as installation does and as Django's files already are.
    for package in ("challenge", "hints", "judge", "mining"):
        compileall.compile_dir(PROJECT_ROOT / package, rx=re.compile("/example/"), quiet=1)
    project_directory, site_directory = (
        get_scratch_directory() / "empty",
        get_scratch_directory() / "startup",
    )
    project_directory.mkdir(exist_ok=True)
    run_process = partial(subprocess.run, check=True, capture_output=True, cwd=project_directory)
    if not (project_directory / "manage.py").exists():
        run_process([DJANGO_ADMIN, "startproject", "empty", "."])
    (project_directory / "log.csv").write_text("student,question,passed\n1,leg-count,0\n")
    run_site_command = partial(run_process, env=build_site_environment(site_directory))
    run_site_command([HINTWISE_EXECUTABLE, "load_course", EXAMPLE_COURSE_DIRECTORY])
    run_site_command([HINTWISE_EXECUTABLE, "import_log", "log.csv", "--course", "example"])

    hint_arguments = ["--course", "example", "--student", "1", "--question", "leg-count"]
    baseline_command = [DJANGO_ADMIN, "check", "--settings", "empty.settings", "--pythonpath", "."]
    commands = {
        "baseline": baseline_command,
        "help": [HINTWISE_EXECUTABLE, "help"],
        "judge, one program": [
            HINTWISE_EXECUTABLE,
            "judge",
            QUESTION_DIRECTORY,
            QUESTION_DIRECTORY / "solution.py",
        ],
        "diagnose, one program": [
            HINTWISE_EXECUTABLE,
            "diagnose",
            QUESTION_DIRECTORY,
            QUESTION_DIRECTORY / "wrong" / "types.py",
        ],
        "hint": [HINTWISE_EXECUTABLE, "hint", *hint_arguments],
    }
    durations: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(ITERATION_COUNT):
        for name, command in commands.items():
            durations[name].append(
                measure_median_seconds(partial(run_site_command, command), repeat_count=1)
            )
    medians = {name: statistics.median(samples) * 1000 for name, samples in durations.items()}
    baseline_milliseconds = medians.pop("baseline")
    measurements = [
        Measurement(
            name,
            f"{milliseconds:.0f} ms",
            f"{baseline_milliseconds:.0f} ms",
            f"{milliseconds / baseline_milliseconds:.1f} times",
            "at most 2",
            milliseconds <= 2 * baseline_milliseconds,
        )
        for name, milliseconds in medians.items()
    ]
    print_measurements("A whole command, median", measurements)
