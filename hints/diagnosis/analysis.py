"""Gathers all the evidence about a failing program. Nothing here depends on the ranker."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.comparison import find_sole_difference
from hints.diagnosis.evidence import Evidence
from hints.diagnosis.execution.executor import Executor
from hints.diagnosis.findings import Finding
from hints.diagnosis.inputs import Question, Run, Verdict
from hints.diagnosis.observations import AppliedEdit
from hints.diagnosis.program import Program, parse_source
from hints.diagnosis.ranking.candidates import Candidate, collect_candidates
from hints.diagnosis.ranking.features import assign_features
from hints.diagnosis.rules import detect_findings
from hints.diagnosis.search.session import SearchResult, search_program
from hints.diagnosis.syntax import explain_syntax_error


@dataclass(frozen=True)
class Analysis:
    """The evidence about one program. If it is too large, `rejection` and `evidence` are None."""

    question: Question
    verdict: Verdict | None
    rejection: Finding | None = None
    """The syntax error or forbidden name that kept the program from running."""
    evidence: Evidence | None = None
    findings: list[Finding] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    sole_difference: AppliedEdit | None = None
    """The unverified edit that would turn the program into the solution, if it is small."""
    search: SearchResult | None = None


def analyze_program(
    source: str,
    question: Question,
    verdict: Verdict | None,
    run: Run | None = None,
    classmates: Sequence[str] = (),
) -> Analysis:
    source = source.removeprefix("\ufeff")
    if verdict and (error := verdict.error):
        line = error.frames[-1].line if error.frames else None
        if verdict.kind == "forbidden":
            return Analysis(question, verdict, create_finding("forbidden-name.used", line))
        return Analysis(question, verdict, explain_syntax_error(source, error.message, line))
    try:
        tree = parse_source(source)
    except SyntaxError as syntax_error:
        rejection = explain_syntax_error(source, syntax_error.msg, syntax_error.lineno)
        return Analysis(question, verdict, rejection)
    if tree is None:
        return Analysis(question, verdict)
    evidence = Evidence(Program(tree), question, verdict)
    findings = detect_findings(evidence)
    search = None
    if run and evidence.failures:
        search = search_program(
            evidence, findings, Executor(run, question.spec.prelude), classmates
        )
    edit = None
    if difference := find_sole_difference(evidence):
        edit = AppliedEdit("replace", *difference, difference[0].lineno, "transplant")
    candidates = collect_candidates(evidence.program, findings, search)
    assign_features(candidates, evidence, search, edit.line if edit else None)
    return Analysis(question, verdict, None, evidence, findings, candidates, edit, search)
