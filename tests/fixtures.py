"""Fixtures for one small course and a user in each role."""

from functools import cache

import pytest
from django.contrib.auth.hashers import make_password
from django.test import Client

from challenge.accounts.models import School, User
from challenge.courses.actions import enrol_user
from challenge.courses.models import Classroom, Course, Question, Role
from challenge.courses.queries.catalogue import get_catalogue
from challenge.submissions.actions import submit_program
from challenge.submissions.actions.judging import judge_submission
from challenge.submissions.actions.slow_queue import run_slow_slice
from challenge.submissions.models import Status
from challenge.submissions.programs.jobs import SLOW_SUBMISSION_JOB
from judge.spec import Case, Spec

PASSWORD = "plum otter bridge"
DOUBLE_SOLUTION = "print(int(input()) * 2)\n"
DOUBLE_WRONG_PROGRAM = "print(input() * 2)\n"
DOUBLE_SPEC = Spec(
    (Case("sample", "4\n", "8\n"), Case("01", "0\n", "0\n"), Case("02", "3571\n", "7142\n"))
)


@cache
def _get_password_hash():
    return make_password(PASSWORD)


def create_enrolment(course, username, role=Role.STUDENT, **enrolment_fields):
    user = User.objects.create(
        username=username,
        name=username.title(),
        password=_get_password_hash(),
        is_teacher=role == Role.TEACHER,
    )
    return enrol_user(course, user, role, **enrolment_fields)


def create_question(course, slug, **fields):
    """Create the question `slug` in `course` and return its summary. `fields` overrides the
    defaults.
    """
    defaults = {
        "title": slug.title(),
        "topics": ["types", "input", "arithmetic"],
        "statement": "Read a whole number and print its double.",
        "solution": DOUBLE_SOLUTION,
        "spec": DOUBLE_SPEC,
    }
    Question.objects.create(course=course, slug=slug, **defaults | fields)
    return get_catalogue(course).questions[slug]


def create_signed_in_client(enrolment):
    client = Client()
    client.force_login(enrolment.user)
    return client


@pytest.fixture
def course(db):
    return Course.objects.create(slug="python", title="Python", timezone="Europe/London")


@pytest.fixture
def question(course):
    return create_question(course, "double")


@pytest.fixture
def classroom(course):
    return Classroom.objects.create(
        course=course, name="Year 9", school=School.objects.create(name="North School")
    )


@pytest.fixture
def student(course, classroom):
    return create_enrolment(course, "student", classroom=classroom)


@pytest.fixture
def classmate(course, classroom):
    return create_enrolment(course, "classmate", classroom=classroom)


@pytest.fixture
def teacher(course):
    """A teacher who manages the whole course."""
    return create_enrolment(course, "teacher", Role.TEACHER)


@pytest.fixture
def school_teacher(course, classroom):
    """A teacher limited to the school of `student`."""
    return create_enrolment(course, "northteacher", Role.TEACHER, school=classroom.school)


@pytest.fixture
def other_school_teacher(course):
    school = School.objects.create(name="South School")
    return create_enrolment(course, "southteacher", Role.TEACHER, school=school)


@pytest.fixture
def other_course_teacher(db):
    return create_enrolment(
        Course.objects.create(slug="other", title="Other"), "outsider", Role.TEACHER
    )


@pytest.fixture
def submit_and_judge(sandbox):
    """Return a function that submits a program and judges it in the sandbox."""

    def judge_program(enrolment, question, code, **options):
        submission = submit_program(enrolment, question, code, **options)
        judge_submission(submission.pk)
        while SLOW_SUBMISSION_JOB.filter_jobs(Status.QUEUED).filter(pk=submission.pk).exists():
            run_slow_slice()
        submission.refresh_from_db()
        return submission

    return judge_program
