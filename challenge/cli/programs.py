"""Shared code for commands that take a question directory and program files."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count
from pathlib import Path

from django.core.management.base import CommandParser

from challenge.cli.base import HintwiseCommand
from challenge.common.exceptions import UserError
from challenge.courses.course_format import QuestionDefinition, read_question
from challenge.courses.course_format.files import read_program
from judge import Judge


class ProgramsCommand(HintwiseCommand):
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("question", type=Path, metavar="QUESTION_DIR")
        parser.add_argument("files", nargs="+", metavar="FILE")


def read_question_with_cases(path: Path) -> QuestionDefinition:
    question = read_question(path)
    if not question.spec.cases:
        raise UserError(f"{path} has no cases to judge against.")
    return question


def map_programs[Result](
    file_paths: list[str], process_source: Callable[[Judge, str], Result]
) -> Iterator[tuple[str, Result]]:
    """Read all `file_paths`, then yield each path with its `process_source` result, in order."""
    sources = [read_program(Path(file_path)) for file_path in file_paths]
    with Judge() as judge, ThreadPoolExecutor(cpu_count()) as executor:
        yield from zip(
            file_paths, executor.map(partial(process_source, judge), sources), strict=True
        )
