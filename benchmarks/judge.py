"""Compare the judge with DMOJ on small programs and with CPython on CPU-bound programs."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.measurement import Measurement, choose_seed, print_measurements
from judge import Case, Judge, Limits, Spec

DMOJ_REQUIREMENT = "dmoj==4.1.0"
DMOJ_PYTHON = "python3.11"
"""The latest Python that DMOJ builds on. Both judges run submissions with PYTHON."""
PYTHON_PATH = os.path.realpath(sys.executable)
SUBMISSION_COUNT = 21
CPU_BOUND_RUN_COUNT = 5
SUM_PROGRAM = "count = int(input())\nprint(sum(int(input()) for _ in range(count)))\n"
CPU_BOUND_PROGRAMS = {
    "arithmetic loop": """
n = int(input())
for i in range(6_000_000):
    n = (n * 31 + i) % 9973
print(n)
""",
    "sorting and dictionaries": """
import random
random.seed(int(input()))
words = [str(random.random()) for _ in range(400_000)]
print(len({word: len(word) for word in sorted(words)}))
""",
    "200,000 lines in and out": "for _ in range(200_000):\n print(int(input()) ** 3 % 7)",
}


def main() -> None:
    rng = random.Random(choose_seed())
    with Judge() as judge, tempfile.TemporaryDirectory() as directory:
        print(f"sandbox layers: {judge.check()}")
        measurements = list(compare_with_cpython(judge, rng, Path(directory)))
        measurements += compare_with_dmoj(judge, rng, Path(directory))
    print_measurements("Judge", measurements)


def compare_with_dmoj(judge: Judge, rng: random.Random, directory: Path) -> Iterator[Measurement]:
    specs = {case_count: generate_sum_spec(case_count, rng) for case_count in (1, 5, 10)}
    for case_count, spec in specs.items():
        write_dmoj_problem(directory / "problems" / f"sum{case_count}", spec)
    # DMOJ reads YAML, which is a superset of JSON.
    settings = {
        "problem_storage_globs": [f"{directory}/problems/*"],
        "runtime": {"python3": PYTHON_PATH},
        "extra_fs": {"PY3": [{"recursive_dir": sys.base_prefix}]},
    }
    (directory / "judge.yml").write_text(json.dumps(settings))
    driver_path = Path(__file__).with_name("judge_peer.py")
    command = [install_dmoj(), "-P", driver_path, "-c", directory / "judge.yml", "-e", "PY3"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as dmoj_process:
        for case_count, spec in specs.items():
            durations, reference_durations = [], []
            for index in range(SUBMISSION_COUNT):
                source = f"{SUM_PROGRAM}submission = {case_count, index}\n"
                print(json.dumps([f"sum{case_count}", source]), file=dmoj_process.stdin, flush=True)
                seconds, case_results = json.loads(dmoj_process.stdout.readline())
                if case_results != [True] * case_count:
                    raise SystemExit("DMOJ rejected a correct program.")
                reference_durations.append(seconds)
                durations.append(time_judging(judge, source, spec))
            ratio = median(reference_durations) / median(durations)
            yield Measurement(
                f"A {case_count}-case submission",
                f"{median(durations) * 1000:.1f} ms",
                f"DMOJ {median(reference_durations) * 1000:.0f} ms",
                f"{ratio:.1f} times as fast",
                *(("20 times", ratio >= 20) if case_count == 5 else ()),
            )


def compare_with_cpython(
    judge: Judge, rng: random.Random, directory: Path
) -> Iterator[Measurement]:
    program_path = directory / "main.py"
    for name, source in CPU_BOUND_PROGRAMS.items():
        program_path.write_text(source)
        line_count = 200_000 if "lines" in name else 1
        input_text = "".join(f"{rng.randrange(10**6)}\n" for _ in range(line_count))
        durations, reference_durations = [], []
        for _ in range(CPU_BOUND_RUN_COUNT):
            start_time = time.perf_counter()
            process = subprocess.run(
                [PYTHON_PATH, "-I", "-S", program_path],
                input=input_text,
                capture_output=True,
                text=True,
                check=True,
            )
            reference_durations.append(time.perf_counter() - start_time)
            spec = Spec(
                (Case("heavy", input_text, process.stdout),), limits=Limits(30, output_kb=1024)
            )
            durations.append(time_judging(judge, source, spec))
        ratio = median(durations) / median(reference_durations)
        yield Measurement(
            f"Heavy: {name}",
            f"{median(durations) * 1000:.0f} ms",
            f"CPython {median(reference_durations) * 1000:.0f} ms",
            f"{ratio:.2f} times as long",
            "at most 1.2",
            ratio <= 1.2,
        )


def time_judging(judge: Judge, source: str, spec: Spec) -> float:
    start_time = time.perf_counter()
    verdict = judge.judge(source, spec)
    seconds = time.perf_counter() - start_time
    if not verdict.passed:
        raise SystemExit(f"The judge rejected a correct program: {verdict.kind}.")
    return seconds


def generate_sum_spec(case_count: int, rng: random.Random) -> Spec:
    cases = []
    for index in range(case_count):
        numbers = rng.choices(range(1000), k=rng.randint(1, 20))
        input_text = "".join(f"{number}\n" for number in (len(numbers), *numbers))
        cases.append(Case(str(index), input_text, f"{sum(numbers)}\n"))
    return Spec(tuple(cases))


def write_dmoj_problem(directory: Path, spec: Spec) -> None:
    directory.mkdir(parents=True)
    test_cases = []
    for case in spec.cases:
        (directory / f"{case.name}.in").write_text(case.given)
        (directory / f"{case.name}.out").write_text(case.expected)
        test_cases.append({"in": f"{case.name}.in", "out": f"{case.name}.out", "points": 1})
    (directory / "init.yml").write_text(json.dumps({"test_cases": test_cases}))


def install_dmoj() -> Path:
    """Install DMOJ (AGPL, not a dependency) in a cached virtualenv and return its interpreter."""
    cache_directory = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    venv_directory = cache_directory / "hintwise-benchmarks" / "dmoj"
    python_path = venv_directory / "bin" / "python"
    if not (venv_directory / "bin" / "dmoj").exists():
        print(f"Installing {DMOJ_REQUIREMENT} into {venv_directory} ...")
        if not shutil.which(DMOJ_PYTHON):
            raise SystemExit(f"DMOJ needs {DMOJ_PYTHON}, which is not on PATH.")
        subprocess.run([DMOJ_PYTHON, "-m", "venv", "--clear", venv_directory], check=True)
        if subprocess.call([python_path, "-m", "pip", "install", "--quiet", DMOJ_REQUIREMENT]):
            raise SystemExit("DMOJ did not install. It needs a C++ compiler and libseccomp-dev.")
    return python_path
