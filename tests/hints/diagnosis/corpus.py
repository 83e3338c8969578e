"""Small questions with faulty programs. `# <-` marks each line that a diagnosis may blame."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hints.diagnosis.inputs import Question
from judge import Case, CaseKind, Limits, Spec

DIRECTORY = Path(__file__).parent / "questions"


@dataclass(frozen=True)
class FaultyProgram:
    question: str
    number: int
    topics: list[str]
    code: str

    @property
    def lines(self):
        return [number for number, line in enumerate(self.code.splitlines(), 1) if "# <-" in line]


def _read_definition(name):
    return tomllib.loads((DIRECTORY / f"{name}.toml").read_text())


@cache
def load_faulty_programs():
    return [
        FaultyProgram(path.stem, number, **fields)
        for path in sorted(DIRECTORY.glob("*.toml"))
        for number, fields in enumerate(_read_definition(path.stem)["wrong"], 1)
    ]


@cache
def load_question(judge, name):
    """Load the question `name`. The solution supplies expected results; the first case is the
    sample.
    """
    definition = _read_definition(name)
    solution, prelude = definition["solution"], definition.get("prelude", "")
    kind = CaseKind.CALL if "calls" in definition else CaseKind.STDIN
    is_call = kind == CaseKind.CALL
    cases = []
    for index, case_input in enumerate(definition["calls" if is_call else "inputs"]):
        outcome = judge.run(solution, Spec(prelude=prelude), case_input, kind=kind)
        expected = outcome.value if is_call else outcome.output
        cases.append(Case(str(index) if index else "sample", case_input, expected, kind))
    limits = Limits(cpu_seconds=0.1)
    spec = Spec(tuple(cases), prelude, tuple(definition.get("forbidden", ())), limits)
    return Question(spec, tuple(definition["topics"]), solution)
