"""Builds a question from a solution and inputs. The first input is the sample."""

from hints.diagnosis.inputs import Question
from judge import Case, CaseKind, Limits, Spec


def create_question(judge, solution, inputs, comparison="lines"):
    kind = CaseKind.CALL if solution.startswith("def ") else CaseKind.STDIN
    cases = []
    for index, text in enumerate(inputs):
        outcome = judge.run(solution, Spec(), text, kind=kind)
        expected = outcome.value if kind == CaseKind.CALL else outcome.output
        cases.append(Case(f"hidden{index}" if index else "sample", text, expected, kind))
    spec = Spec(tuple(cases), limits=Limits(cpu_seconds=0.2), comparison=comparison)
    return Question(spec, ("variables",), solution)
