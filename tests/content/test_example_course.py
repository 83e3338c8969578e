from collections import Counter
from importlib.resources import files

import pytest

from challenge.courses.content.topics import get_builtin_topics
from challenge.courses.course_format import read_course

COURSE = read_course(files("challenge.courses") / "example")
PRACTICE_QUESTIONS = [question for question in COURSE.questions if not question.exam]
EXAM_QUESTIONS = [question for question in COURSE.questions if question.exam]
WEEKS = range(1, 6)

parametrize_questions = pytest.mark.parametrize(
    "question", COURSE.questions, ids=lambda question: question.slug
)


def filter_by_week(questions, week):
    return [question for question in questions if question.week == week]


def test_each_week_has_five_practice_questions_and_two_exam_questions():
    assert Counter(question.week for question in PRACTICE_QUESTIONS) == dict.fromkeys(WEEKS, 5)
    assert Counter(question.week for question in EXAM_QUESTIONS) == dict.fromkeys(WEEKS, 2)


@pytest.mark.parametrize("week", WEEKS)
def test_weekly_practice_covers_all_difficulties(week):
    difficulties = {question.difficulty for question in filter_by_week(PRACTICE_QUESTIONS, week)}
    assert difficulties == {"easy", "medium", "hard"}


@pytest.mark.parametrize("week", WEEKS)
def test_weekly_exam_covers_main_topics_and_only_practised_topics(week):
    exam_topics = {
        topic for question in filter_by_week(EXAM_QUESTIONS, week) for topic in question.topics
    }
    main_topics = {question.topics[0] for question in filter_by_week(PRACTICE_QUESTIONS, week)}
    practice_topics = {
        topic
        for question in PRACTICE_QUESTIONS
        if question.week <= week
        for topic in question.topics
    }
    assert len(main_topics & exam_topics) >= 4
    assert exam_topics <= practice_topics


@parametrize_questions
def test_question_has_samples_hidden_cases_hint_and_wrong_programs(question):
    sample_count = sum(case.is_sample for case in question.spec.cases)
    assert sample_count in (1, 2)
    assert len(question.spec.cases) - sample_count >= 4
    assert bool(question.hint) != question.exam
    assert len(question.wrong) >= 2


def test_wrong_program_names_are_builtin_topic_slugs():
    name_prefixes = {
        program.name.split(".")[0] for question in COURSE.questions for program in question.wrong
    }
    assert name_prefixes <= {topic.slug for topic in get_builtin_topics()}


@parametrize_questions
def test_solution_passes_all_cases(sandbox, question):
    assert sandbox.judge(question.solution, question.spec).kind == "passed"


@parametrize_questions
def test_wrong_programs_fail(sandbox, question):
    passing_names = [
        program.name
        for program in question.wrong
        if sandbox.judge(program.source, question.spec, stop_at_first_failure=True).passed
    ]
    assert passing_names == []
