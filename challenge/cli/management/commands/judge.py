from pathlib import Path
from typing import Any

from challenge.cli.programs import ProgramsCommand, map_programs, read_question_with_cases
from challenge.courses.course_format.validation import describe_first_failure
from judge import Judge, Verdict


class Command(ProgramsCommand):
    help = "Judges programs against a question's cases."

    def handle(self, *, question: Path, files: list[str], json: bool, **options: Any) -> None:
        spec = read_question_with_cases(question).spec

        def judge_source(judge: Judge, source: str) -> Verdict:
            return judge.judge(source, spec, stop_at_first_failure=True)

        for file_path, verdict in map_programs(files, judge_source):
            message = "" if verdict.passed else describe_first_failure(verdict, spec)
            if json:
                self.print_json({"file": file_path, "verdict": verdict.kind, "message": message})
            else:
                self.stdout.write(f"{file_path}: {verdict.kind}. {message}".rstrip())
