"""Builds a course with every kind of object, and a searchable marker in each private value.

Every name, title, topic and id contains a spreadsheet formula and HTML injection payload.
"""

import re
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from challenge.accounts.models import School
from challenge.courses.actions import enrol_user, external_content, teachers
from challenge.courses.models import Course, Enrolment, Role
from challenge.experiments import actions as experiments
from challenge.gradebook.actions import generate_report, record_scores
from challenge.gradebook.actions.uploads import start_upload
from challenge.gradebook.models import Mention
from challenge.hinting.actions import resolve_current_hint
from challenge.nightly.actions.mining import run_mining
from challenge.nightly.queries import get_current_snapshot
from challenge.submissions.actions import start_run
from challenge.tokens.actions import create_token
from judge.spec import Case, Spec
from tests.experiments.scenario import ExperimentScenario
from tests.fixtures import DOUBLE_SOLUTION, create_enrolment, create_question
from tests.gradebook.cohort import generate_score_rows
from tests.nightly.sample_class import add_sample_class

MARKUP = "\"' zz=1><zz>"
NAME, ID, CODE, JOIN_CODE = "Zelda", "roll4471", "my_own_variable", "BCDF-?GHJK"
HIDDEN_CASE, SOLUTION, EXAM, ABILITY = "5550173", "authors_variable", "Sealed", r"(?i)\bweak\b"
REASON, EMAIL, PASSWORD_HASH = "Compassionate", "head@example.org", r"pbkdf2_sha256\$|argon2\$"


def add_injection_payload(text):
    return f"={text}{MARKUP}"


@dataclass(frozen=True)
class PopulatedCourse:
    course: Course
    enrolments: dict[str, Enrolment]
    tokens: dict[str, str]
    ids: dict[str, object]
    """Values for URL arguments."""


def build_populated_course(judge_program):
    course = Course.objects.create(slug="python", title=add_injection_payload("Python"))
    other_course = Course.objects.create(slug="other", title="Other")
    scenario = ExperimentScenario(course)
    enrolments = _create_enrolments(course, other_course)
    student, manager = enrolments["student"], enrolments["manager"]
    ids = _create_content(course)
    question = ids.pop("question_summary")
    add_sample_class(course)

    experiment_fields = {"name": add_injection_payload("Trial"), "arms": ("static", "adaptive")}
    experiment = scenario.start_experiment(**experiment_fields)
    wrong_program = f"{CODE} = input()  # {MARKUP}\nprint({CODE} if {CODE} != '4' else 8)\n"
    submission = [judge_program(student, question, wrong_program) for _ in range(6)][-1]
    judge_program(enrolments["classmate"], question, DOUBLE_SOLUTION)
    run_mining(course)
    course.refresh_from_db()
    assert get_current_snapshot(student.course).get_ability(student.pk) == "weak"
    hint = resolve_current_hint(student, question, timezone.now(), rung=1, can_poll=False)
    experiments.advance_experiment(experiment, experiment.run_in_ends_at)
    student.overrides.create(question_id=question.id, mark=3, reason=add_injection_payload(REASON))

    tokens = {
        "token": create_token(course, add_injection_payload("Site")),
        "other token": create_token(other_course, "B"),
    }
    ids |= _create_gradebook(course, manager, student, ids["topic"]) | {
        "student": student.pk,
        "classmate": enrolments["classmate"].pk,
        "student_id": student.external_id,
        "classroom": student.classroom_id,
        "school": student.school_id,
        "colleague": enrolments["own teacher"].pk,
        "invitation_token": teachers.create_invitation(
            manager, add_injection_payload("Guest"), add_injection_payload("West")
        ),
        "invitation": manager.invitations.get().pk,
        "token": course.tokens.get().pk,
        "submission": submission.pk,
        "run": start_run(student, question, wrong_program, MARKUP).pk,
        "hint": hint.pk,
        "hint_topic": hint.hint.topics[0].slug,
        "rule": get_current_snapshot(course).findings.rules[0].key,
        "mining_run": course.mining_runs.get().pk,
        "experiment": experiment.pk,
        "draft": scenario.create_draft(**experiment_fields).pk,
        "month_after": scenario.get_time(60).strftime("%Y-%m-%dT%H:%M"),
        "next_month": scenario.get_time(30).strftime("%Y-%m-%dT%H:%M"),
    }
    return PopulatedCourse(course, enrolments, tokens, ids)


def _create_enrolments(course, other_course):
    north_school, south_school = (
        School.objects.create(name=add_injection_payload(name)) for name in ("North", "South")
    )
    classroom = course.classrooms.create(
        name=add_injection_payload("Year 9"),
        school=north_school,
        join_code=re.sub(r"\W", "", JOIN_CODE),
    )
    enrolments = {
        "student": create_enrolment(course, "student", classroom=classroom),
        "classmate": create_enrolment(course, "classmate", classroom=classroom),
        "own teacher": create_enrolment(course, "northteacher", Role.TEACHER, school=north_school),
        "other school": create_enrolment(course, "southteacher", Role.TEACHER, school=south_school),
        "manager": create_enrolment(course, "head", Role.TEACHER),
        "other course": create_enrolment(other_course, "outsider", Role.TEACHER),
    }
    enrolments["student"].external_id = add_injection_payload(ID)
    enrolments["manager"].user.email = EMAIL
    for role, enrolment in enrolments.items():
        enrolment.name = enrolment.user.name = add_injection_payload(
            NAME if role == "student" else role
        )
        enrolment.save()
        enrolment.user.save()
    previous_course = Course.objects.create(
        slug="last-year", title=add_injection_payload("Last year")
    )
    enrol_user(previous_course, enrolments["manager"].user, Role.TEACHER)
    add_sample_class(previous_course)
    run_mining(previous_course)
    return enrolments


def _create_content(course):
    topic_fields = {
        "area": add_injection_payload("area"),
        "description": add_injection_payload("About"),
    }
    topic_slug = external_content.save_topic(
        course, add_injection_payload("topic"), topic_fields
    ).slug
    unused_topic_slug = external_content.save_topic(
        course, add_injection_payload("spare"), topic_fields
    ).slug
    title, heading = add_injection_payload("Page"), add_injection_payload("Section")
    page_source = f"# {title}\n\n## {heading}\n<!-- topics: types -->\n\n{MARKUP}\n"
    course.note_pages.create(slug="intro", title=title, source=page_source)
    course.note_pages.create(slug="second", title="Second", source="# Second", position=9)
    course.note_sections.create(
        slug="link",
        heading=add_injection_payload("Link"),
        url="https://example.org/",
        topics=[topic_slug],
    )
    course.weeks.filter(number=1).update(closes=timezone.now() + timedelta(days=6))
    cases = (
        Case("sample", "4\n", "8\n"),
        Case("01", f"{HIDDEN_CASE}\n", f"{int(HIDDEN_CASE) * 2}\n"),
    )
    question_fields = {
        "topics": [topic_slug, "types"],
        "solution": f"{SOLUTION} = int(input())\nprint({SOLUTION} * 2)\n",
        "spec": Spec(cases),
        "hint": MARKUP,
    }
    exam = create_question(
        course,
        "final",
        title=add_injection_payload(EXAM),
        statement=EXAM,
        exam=True,
        week=3,
        **question_fields,
    )
    question = create_question(
        course,
        add_injection_payload("a/b"),
        title=add_injection_payload("Double"),
        statement=MARKUP,
        **question_fields,
    )
    return {
        "question_summary": question,
        "question": question.slug,
        "question_id": question.id,
        "exam": exam.slug,
        "topic": topic_slug,
        "unused_topic": unused_topic_slug,
    }


def _create_gradebook(course, manager, student, topic_slug):
    rows = [
        row | {"assessment": add_injection_payload(row["assessment"]), "topics": [topic_slug]}
        for row in generate_score_rows()
    ]
    upload = record_scores(course, rows, teacher=manager, name=add_injection_payload("Marks"))
    report = generate_report(course, weekly=True)
    statistics = {"practice": 0.9, "exam": 0.1, "beyond_class": 0.7, "agreeing": 2, "matrices": 2}
    report.mentions.create(
        enrolment=student, listing=Mention.TALK_TO, rank=1000, figures=statistics
    )
    csv_text = (
        f"Student ID,Lab 1 (10),Lab <zz> (10)\npupil-1,7,8\npupil-2,5,{MARKUP[1:]}\n<zz>,1,2\n"
    )
    draft = start_upload(manager, add_injection_payload("Lab") + ".csv", csv_text.encode())
    return {"upload": upload.pk, "draft_upload": draft.pk, "report": report.pk}
