from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from challenge.cli.base import HintwiseCommand
from challenge.courses.course_format import CourseFormatError, FileError, QuestionDefinition
from challenge.courses.course_format.course import read_course_with_errors
from challenge.courses.course_format.validation import (
    find_solution_errors,
    find_wrong_program_errors,
)
from judge import Judge, JudgeFault


class Command(HintwiseCommand):
    help = "Reports every error in a course directory and judges its solutions and wrong programs."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("directory", type=Path, metavar="DIR")

    def handle(self, *, directory: Path, json: bool, **options: Any) -> None:
        course, errors = read_course_with_errors(directory)
        try:
            errors += _judge_questions(course.questions)
        except JudgeFault as judge_error:
            errors.append(
                FileError(str(directory), None, f"The solutions were not judged. {judge_error}")
            )
        if json:
            self.print_json({"course": course.slug, "faults": errors})
        if errors:
            raise CourseFormatError(errors)
        if not json:
            solution_count = sum(bool(question.spec.cases) for question in course.questions)
            wrong_program_count = sum(len(question.wrong) for question in course.questions)
            self.stdout.write(
                f"{course.title} has no faults. Questions: {len(course.questions)}. "
                f"Solutions that pass: {solution_count}. "
                f"Wrong programs that are caught: {wrong_program_count}."
            )


def _judge_questions(questions: tuple[QuestionDefinition, ...]) -> list[FileError]:
    def judge_question(question: QuestionDefinition) -> list[FileError]:
        return find_solution_errors(judge, question) + find_wrong_program_errors(judge, question)

    with Judge() as judge, ThreadPoolExecutor(cpu_count()) as executor:
        return [error for errors in executor.map(judge_question, questions) for error in errors]
