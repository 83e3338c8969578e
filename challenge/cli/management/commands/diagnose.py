from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from challenge.cli.programs import ProgramsCommand, map_programs, read_question_with_cases
from challenge.common.exceptions import UserError
from challenge.submissions.diagnosis.code_diagnosis import MAX_CLASSMATES, diagnose_code
from hints.diagnosis.findings import Diagnosis
from hints.diagnosis.inputs import Question
from judge import Judge, Spec
lazy from challenge.logs.attempts_csv import read_attempts
lazy from challenge.logs.log import normalize_question_name

DIAGNOSIS_KEYS = ("topics", "line", "message", "mistake", "title", "confidence")
FINDING_KEYS = ("mistake", "line", "topics", "message")


class Command(ProgramsCommand):
    help = "Says what went wrong in programs, from a question's directory alone."
    reads_tables = True

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--history",
            type=Path,
            metavar="ATTEMPTS.csv",
            help="Classmates' earlier attempts, with a code column.",
        )

    def handle(
        self, *, question: Path, files: list[str], history: Path | None, json: bool, **options: Any
    ) -> None:
        question_definition = read_question_with_cases(question)
        spec = question_definition.spec
        diagnosed_question = Question(
            spec, tuple(question_definition.topics), question_definition.solution
        )
        classmate_programs = []
        if history:
            classmate_programs = _read_passing_programs(
                history, question_definition.slug, spec, options["encoding"]
            )

        def diagnose_source(judge: Judge, source: str) -> Diagnosis:
            verdict = judge.judge(source, spec, stop_at_time_limit=True)
            return diagnose_code(source, diagnosed_question, verdict, judge, classmate_programs)

        for file_path, diagnosis in map_programs(files, diagnose_source):
            if json:
                self.print_json({"file": file_path} | _serialize_diagnosis(diagnosis))
            else:
                location = f"{file_path}:{diagnosis.line}" if diagnosis.line else file_path
                review_text = f" Review: {', '.join(diagnosis.topics)}." if diagnosis.topics else ""
                self.stdout.write(f"{location}: {diagnosis.message}{review_text}")


def _read_passing_programs(
    log_path: Path, question_slug: str, spec: Spec, encoding: str | None
) -> list[str]:
    """Return the latest programs for `question_slug` in the log at `log_path` that are marked as
    passing and pass `spec`.
    """
    attempt_log = read_attempts(log_path, encoding=encoding)
    if len(attempt_log) and not any(attempt_log.code):
        raise UserError(f"{log_path.name} has no programs. --history needs a code column.")
    rows = reversed(
        list(zip(attempt_log.question, attempt_log.passed, attempt_log.code, strict=True))
    )
    normalized_slug = normalize_question_name(question_slug)
    sources = dict.fromkeys(
        code
        for question_name, passed, code in rows
        if passed and code and normalize_question_name(question_name) == normalized_slug
    )
    with Judge() as judge:
        passing_sources = (
            source
            for source in islice(sources, 2 * MAX_CLASSMATES)
            if judge.judge(source, spec, stop_at_first_failure=True).passed
        )
        return list(islice(passing_sources, MAX_CLASSMATES))


def _serialize_diagnosis(diagnosis: Diagnosis) -> dict[str, object]:
    counterexample = diagnosis.counterexample
    return {key: getattr(diagnosis, key) for key in DIAGNOSIS_KEYS} | {
        "counterexample": counterexample
        and {"input": counterexample.input, "expected": counterexample.expected},
        "findings": [
            {key: getattr(finding, key) for key in FINDING_KEYS} for finding in diagnosis.findings
        ],
    }
