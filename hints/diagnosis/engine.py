"""Ranks the analyzed lines, and builds a diagnosis for the most probable fault."""

from collections.abc import Sequence
from dataclasses import replace

from hints.diagnosis.analysis import Analysis, analyze_program
from hints.diagnosis.catalogue import create_finding
from hints.diagnosis.counterexamples import convert_example, find_failing_sample
from hints.diagnosis.examples import build_example
from hints.diagnosis.execution.executor import Executor
from hints.diagnosis.explanations import describe_symptom, explain_finding, mention_other_faults
from hints.diagnosis.faults import select_faults
from hints.diagnosis.findings import Claim, Counterexample, Diagnosis, Finding
from hints.diagnosis.inputs import Question, Run, Verdict
from hints.diagnosis.observations import Observations
from hints.diagnosis.ranking.model import Ranker, load_ranker
from hints.diagnosis.topic_inference import rank_topics

MAX_TOPICS = 3


def diagnose(
    source: str,
    question: Question,
    verdict: Verdict | None,
    run: Run | None = None,
    classmates: Sequence[str] = (),
) -> Diagnosis:
    """Explain why a program fails. Without a verdict, it is assumed to have failed.

    With `run`, findings are verified and repairs are searched for in the sandbox. `classmates`
    are passing programs, which confirm generated inputs and supply code for repairs.
    """
    if verdict and verdict.kind == "passed":
        return Diagnosis(message="This program passes.")
    analysis = analyze_program(source, question, verdict, run, classmates)
    return build_diagnosis(analysis, load_ranker(), run)


def build_diagnosis(analysis: Analysis, ranker: Ranker, run: Run | None) -> Diagnosis:
    question, evidence, search = analysis.question, analysis.evidence, analysis.search
    sample = find_failing_sample(question, analysis.verdict)
    if rejection := analysis.rejection:
        is_forbidden = bool(analysis.verdict and analysis.verdict.kind == "forbidden")
        confidence = 1 if is_forbidden else ranker.syntax_error_confidence
        return _create_diagnosis(question, [rejection], confidence, sample)
    if not evidence:
        return _create_diagnosis(question, [create_finding("wrong-answer.always", None)], 0, sample)

    faults = select_faults(analysis, evidence, ranker)
    example = None
    if search and run:
        statement, repair = (faults[0].statement, faults[0].repair) if faults else (None, None)
        executor = Executor(run, question.spec.prelude)
        example = build_example(search, executor, question.spec.comparison, statement, repair)
    unexecuted_lines = _find_unexecuted_lines(analysis)
    findings = [
        explain_finding(
            evidence,
            fault.finding,
            Observations(fault.verified, None if index else example, unexecuted_lines),
        )
        for index, fault in enumerate(faults)
    ] or [describe_symptom(evidence, example)]
    findings[0] = mention_other_faults(findings[0], len(findings) - 1)
    topics = rank_topics(evidence, findings[0]) or _find_untested_topics(analysis)
    findings[0] = replace(findings[0], topics=topics)
    counterexample = convert_example(example, findings[0].line) if example else sample
    return _create_diagnosis(
        question, findings, faults[0].probability if faults else 0, counterexample
    )


def _find_untested_topics(analysis: Analysis) -> tuple[str, ...]:
    """Return the topics of the first hypothesis that no search has tested.

    Its cause is not asserted, but its topics are more specific than the question's tags.
    """
    findings = (
        supported_finding.finding
        for candidate in (() if analysis.search else analysis.candidates)
        for supported_finding in candidate.findings
    )
    return next((finding.topics for finding in findings if finding.claim == Claim.HYPOTHESIS), ())


def _find_unexecuted_lines(analysis: Analysis) -> frozenset[int]:
    if not (search := analysis.search):
        return frozenset()
    runs = search.suite.failing_runs + search.suite.passing_runs
    lines = {statement.lineno for statement in search.source.statements.values()}
    return frozenset(
        lines - {statement.lineno for case_run in runs for statement in case_run.covered_statements}
    )


def _create_diagnosis(
    question: Question,
    findings: list[Finding],
    confidence: float,
    counterexample: Counterexample | None,
) -> Diagnosis:
    findings = [replace(finding, topics=finding.topics[:MAX_TOPICS]) for finding in findings]
    first_finding = findings[0]
    return Diagnosis(
        topics=first_finding.topics or question.topics[:MAX_TOPICS],
        line=first_finding.line,
        message=first_finding.message,
        mistake=first_finding.mistake,
        title=first_finding.title,
        confidence=round(confidence, 3) if first_finding.line else 0.0,
        is_from_tags=not first_finding.topics,
        rule_id=first_finding.rule_id,
        fields=first_finding.fields,
        counterexample=counterexample,
        findings=tuple(findings),
    )
