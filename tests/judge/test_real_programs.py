import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from judge import Case, CaseKind, Limits, Spec

# These programs run in microseconds, so a short limit affects only infinite loops.
LIMITS = Limits(cpu_seconds=0.1)


def read_spec(directory):
    cases = tuple(
        Case(
            call_path.stem,
            call_path.read_text(),
            call_path.with_suffix(".ans").read_text(),
            kind=CaseKind.CALL,
        )
        for call_path in sorted(directory.glob("cases/*.call"))
    )
    prelude_path = directory / "prelude.py"
    return Spec(cases, prelude_path.read_text() if prelude_path.exists() else "", limits=LIMITS)


@pytest.mark.parametrize(
    ("question", "expected_count"), [("question_1", 1343), ("question_2", 726), ("question_3", 854)]
)
def test_verdicts_on_real_programs_match_cpython(
    sandbox, real_data_directory, question, expected_count
):
    spec = read_spec(real_data_directory / "refactory/course/questions" / question)
    with (real_data_directory / "refactory/programs.jsonl").open(encoding="utf-8") as lines:
        programs = [row for row in map(json.loads, lines) if row["question"] == question]

    def is_passing(source):
        return sandbox.judge(source, spec, stop_at_first_failure=True).passed

    sources = {program["code"] for program in programs}
    with ThreadPoolExecutor(2) as executor:
        results_by_source = dict(zip(sources, executor.map(is_passing, sources), strict=True))

    assert len(programs) == expected_count
    assert [row["id"] for row in programs if results_by_source[row["code"]] != row["passes"]] == []
