"""The labelled failing programs on which the diagnosis is trained and scored."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from challenge.courses.course_format import read_question
from hints.diagnosis.inputs import Question
from judge import Case, CaseKind, Judge, Limits, Spec
from tests.hints.diagnosis.corpus import load_faulty_programs, load_question

PAIR_SOURCES = ("progfeed", "condefects")
MISTAKE_SOURCES = ("itap", "refactory")
CASE_KINDS = {"in": CaseKind.STDIN, "call": CaseKind.CALL}
FOLD_COUNT = 5
LIMITS = Limits(cpu_seconds=1)


@dataclass(frozen=True)
class LabelledProgram:
    source: str
    slug: str
    question: Question
    spec: Spec
    code: str
    lines: list[int]
    fixed_code: str = ""
    """The author's own later fix. It is used for scoring, and never given to the diagnosis."""
    topics: tuple[str, ...] = ()

    @property
    def fold(self) -> int:
        return _hash_text(self.slug)[1] % FOLD_COUNT

    @property
    def is_reserved(self) -> bool:
        """Whether it is kept out of view during development.

        That is a third of each pair set's questions, and the check part of `mistakes.jsonl`.
        """
        if self.source in PAIR_SOURCES:
            return _hash_text(self.slug)[0] % 3 == 0
        return self.source in MISTAKE_SOURCES and _hash_text(self.code)[0] % 5 >= 3

    @property
    def is_trainable(self) -> bool:
        return self.source in PAIR_SOURCES or not self.is_reserved


def load_programs(data_directory: Path, judge: Judge) -> list[LabelledProgram]:
    pair_programs = [
        program for name in PAIR_SOURCES for program in _iter_pairs(data_directory / name)
    ]
    mistake_programs = [
        program for name in MISTAKE_SOURCES for program in _iter_mistakes(data_directory / name)
    ]
    return pair_programs + mistake_programs + list(_iter_corpus_programs(judge))


def _iter_corpus_programs(judge: Judge) -> Iterator[LabelledProgram]:
    """Yield the model-written test programs, the only ones that use classes and files."""
    for program in load_faulty_programs():
        question = load_question(judge, program.question)
        yield LabelledProgram(
            "corpus",
            program.question,
            question,
            question.spec,
            program.code,
            program.lines,
            topics=tuple(program.topics),
        )


def _iter_pairs(directory: Path) -> Iterator[LabelledProgram]:
    question_specs_by_slug = {}
    for row in _read_rows(directory / "questions.jsonl"):
        cases = tuple(
            Case(case["name"], case["input"], case["answer"], CASE_KINDS[case["kind"]])
            for case in row["cases"]
        )
        spec = Spec(cases, limits=LIMITS, comparison=row["comparison"])
        question_specs_by_slug[row["slug"]] = (
            Question(spec, tuple(row["topics"]), row["solution"]),
            spec,
        )
    for row in _read_rows(directory / "pairs.jsonl"):
        slug = row["question"]
        yield LabelledProgram(
            directory.name,
            slug,
            *question_specs_by_slug[slug],
            row["code"],
            row["lines"],
            row["fixed_code"],
        )


def _iter_mistakes(directory: Path) -> Iterator[LabelledProgram]:
    for row in _read_rows(directory / "mistakes.jsonl"):
        slug, topics = row["question"], tuple(row["topics"])
        question_files = read_question(directory / "course" / "questions" / slug)
        question = Question(
            question_files.spec, tuple(question_files.topics), question_files.solution
        )
        yield LabelledProgram(
            directory.name,
            slug,
            question,
            question_files.spec,
            row["code"],
            row["lines"],
            topics=topics,
        )


def _read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _hash_text(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
