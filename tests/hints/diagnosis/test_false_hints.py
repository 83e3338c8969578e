"""Programs for the example course whose obvious explanation is false."""

import json
from pathlib import Path

import pytest

import challenge.courses
from challenge.courses.course_format import read_question
from hints.diagnosis.inputs import Question

QUESTIONS_DIRECTORY = Path(challenge.courses.__file__).parent / "example" / "questions"
PROGRAMS = [
    json.loads(line)
    for line in (Path(__file__).parent / "false_hints.jsonl").read_text().splitlines()
]
EXPECTED_PHRASES = {
    "printed-prompt": "everything that you print counts as part of your answer",
    "sum-of-all": "Nothing before this line compares the items",
    "text-sort": "The items of `scores` are still text",
    "wrong-wording": "is not the wording that the question asks for",
    "capital-print": "Python does not know `Print`. Capital and small letters",
    "bracket-closed-early": "The brackets of `print` close before `name`",
    "exit-after-function": "`exit()` ends your whole program",
    "function-name-rebound": "under the name `highest`, which replaces your function",
    "trailing-comma": "The comma at the end of this line",
    "pasted-prompt": "This line starts with `>>>`",
}


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program["name"])
def test_topic_line_and_message_match_the_cause(program, diagnose_program):
    files = read_question(QUESTIONS_DIRECTORY / program["question"])

    diagnosis = diagnose_program(
        Question(files.spec, tuple(files.topics), files.solution), program["code"]
    )

    assert EXPECTED_PHRASES[program["name"]] in diagnosis.message
    assert diagnosis.line in program["lines"]
    assert diagnosis.topics[0] in program["topics"]
