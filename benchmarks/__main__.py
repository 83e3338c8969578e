"""Runs the named benchmarks, or all of them, each in a process of its own."""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

SUBJECTS = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef main(" in path.read_text(encoding="utf-8")
)

parser = argparse.ArgumentParser(prog="./run benchmark", description=__doc__)
parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=", ".join(SUBJECTS))
selected_subjects = parser.parse_args().subjects or SUBJECTS
if unknown := set(selected_subjects) - set(SUBJECTS):
    parser.error(f"no benchmark is called {', '.join(unknown)}; choose from {', '.join(SUBJECTS)}")

# A common seed and directory let the benchmarks reuse the large simulated sites.
os.environ.setdefault("HINTWISE_BENCHMARK_SEED", str(secrets.randbelow(1_000_000)))
with tempfile.TemporaryDirectory(prefix="hintwise-benchmarks-") as directory:
    os.environ.setdefault("HINTWISE_BENCHMARK_DIRECTORY", directory)
    failed_subjects = [
        subject
        for subject in selected_subjects
        if subprocess.call([sys.executable, "-c", f"from benchmarks.{subject} import main; main()"])
    ]
sys.exit(f"These benchmarks did not finish: {', '.join(failed_subjects)}" if failed_subjects else 0)
