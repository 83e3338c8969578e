import pytest

from challenge.courses.content.topics import get_builtin_topics
from tests.hints.diagnosis.corpus import load_faulty_programs

TOPICS = {topic.slug for topic in get_builtin_topics()}
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def diagnoses(diagnose_program):
    return [
        (program, diagnose_program(program.question, program.code))
        for program in load_faulty_programs()
    ]


def test_at_least_95_percent_of_faulty_programs_get_an_acceptable_topic_and_line(diagnoses):
    mismatches = [
        (program.question, program.number, diagnosis.topics[0], diagnosis.line, diagnosis.rule_id)
        for program, diagnosis in diagnoses
        if diagnosis.topics[0] not in program.topics or diagnosis.line not in [*program.lines, None]
    ]

    assert len(mismatches) <= len(diagnoses) / 20, mismatches
    assert sum(diagnosis.line is None for _, diagnosis in diagnoses) <= len(diagnoses) / 20


def test_every_diagnosis_has_known_topics_and_a_short_message(diagnoses):
    for program, diagnosis in diagnoses:
        assert diagnosis.topics
        assert set(diagnosis.topics) <= TOPICS
        assert diagnosis.message.count("`") % 2 == 0, program
        assert len(diagnosis.message) < 600, program
