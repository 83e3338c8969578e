"""Compute the column values of a submission's `Diagnosis` row."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from challenge.courses.queries.catalogue import QuestionBody
from challenge.submissions.diagnosis.code_diagnosis import MAX_CLASSMATES, diagnose_code
from challenge.submissions.models import Submission
from challenge.submissions.programs.sandbox import get_shared_judge
from challenge.submissions.queries.submissions import get_submission_question
from hints.diagnosis import findings, inputs
from judge import Judge, Spec, Verdict

MAX_COUNTEREXAMPLE_LENGTH = 4000
FINDING_KEYS = ("rule_id", "mistake", "title", "line", "topics", "message", "fields")
UNSTORABLE_CHARACTER = re.compile("[\0\ud800-\udfff]")
_NON_PYTHON_PATTERN = re.compile(
    r"^[ \t]*(#include\b|using namespace\b|import java|package [\w.]+;|public (static|class)\b"
    r"|(int|void|double|boolean|function) \w+ ?\([^\n]{0,200}\)\s{0,9}\{)",
    re.MULTILINE,
)


def compute_question_digest(question: QuestionBody) -> str:
    """Return a hash of `question.spec_digest` and `question.solution`.

    The solution is included because it produces a counterexample's expected result.
    """
    contents = f"{question.spec_digest}{question.solution}".encode(errors="replace")
    return hashlib.blake2b(contents, digest_size=8).hexdigest()


def get_current_verdict(submission: Submission, question: QuestionBody) -> Verdict | None:
    """Return `submission.verdict`, or None if its `spec_digest` differs from that of `question`.

    The sample cases of an outdated verdict may now be hidden.
    """
    return submission.verdict if submission.spec_digest == question.spec_digest else None


def compute_failing_verdict(judge: Judge, code: str, spec: Spec) -> Verdict | None:
    """Judge `code` without storing the verdict. Return None if it passes or cannot be judged."""
    if not spec.cases or _NON_PYTHON_PATTERN.search(code):
        return None
    verdict = judge.judge(code, spec, stop_at_time_limit=True)
    return None if verdict.passed else verdict


def compute_static_columns(
    code: str, question: QuestionBody, verdict: Verdict | None
) -> dict[str, Any]:
    if verdict is None and _NON_PYTHON_PATTERN.search(code):
        # Store an empty diagnosis, so that later backlog runs skip this program.
        return _serialize_diagnosis(findings.Diagnosis(), question)
    return _serialize_diagnosis(
        diagnose_code(code, _to_engine_question(question), verdict), question
    )


def compute_search_columns(submission: Submission) -> dict[str, Any]:
    judge = get_shared_judge()
    question = get_submission_question(submission)
    verdict = get_current_verdict(submission, question)
    verdict = verdict or compute_failing_verdict(judge, submission.code, question.spec)
    if verdict is None:
        return compute_static_columns(submission.code, question, None)
    passing_submissions = Submission.objects.filter(question=submission.question_id, passed=True)
    latest_programs = (
        passing_submissions.exclude(digest="").order_by("-id").values_list("code", flat=True)
    )
    passing_programs = list(dict.fromkeys(latest_programs[:MAX_CLASSMATES]))
    diagnosis = diagnose_code(
        submission.code, _to_engine_question(question), verdict, judge, passing_programs
    )
    return _serialize_diagnosis(diagnosis, question)


def _to_engine_question(question: QuestionBody) -> inputs.Question:
    return inputs.Question(question.spec, question.topics, question.solution)


def _serialize_diagnosis(diagnosis: findings.Diagnosis, question: QuestionBody) -> dict[str, Any]:
    columns = {
        "topic": "" if diagnosis.is_from_tags else "".join(diagnosis.topics[:1]),
        **{key: getattr(diagnosis, key) for key in FINDING_KEYS},
        "confidence": float(diagnosis.confidence),
        "counterexample": _serialize_counterexample(diagnosis.counterexample),
        "findings": [
            {key: getattr(finding, key) for key in FINDING_KEYS} for finding in diagnosis.findings
        ],
        "spec_digest": compute_question_digest(question),
    }
    return {name: _sanitize_value(value) for name, value in columns.items()}


def _serialize_counterexample(
    counterexample: findings.Counterexample | None,
) -> dict[str, Any] | None:
    """Return `counterexample` as a dict, or None if it exceeds `MAX_COUNTEREXAMPLE_LENGTH`."""
    if (
        counterexample is None
        or len(counterexample.input) + len(counterexample.expected) > MAX_COUNTEREXAMPLE_LENGTH
    ):
        return None
    return asdict(replace(counterexample, actual=counterexample.actual[:MAX_COUNTEREXAMPLE_LENGTH]))


def _sanitize_value(value: object) -> object:
    """Recursively replace NUL and lone surrogates in `value`, which PostgreSQL rejects."""
    match value:
        case str():
            return UNSTORABLE_CHARACTER.sub("\ufffd", value)
        case Mapping():
            return {key: _sanitize_value(item) for key, item in value.items()}
        case list() | tuple():
            return [_sanitize_value(item) for item in value]
    return value
