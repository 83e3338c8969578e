import json
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management import CommandError
from django.db import connection, models
from django.utils import timezone

from challenge.accounts.models import User
from challenge.courses.actions import enrol_user
from challenge.courses.models import Enrolment, Extension, Invitation
from challenge.experiments.models import Experiment, Measurement, Participant
from challenge.gradebook.models import Column, Mention, PendingEmail, Report, Score, Upload
from challenge.nightly.actions import publish_snapshot
from challenge.privacy.actions.erasure import erase_student
from challenge.privacy.queries.export import SECTIONS, export_student_data
from challenge.submissions import models as submission_models
from challenge.submissions.actions.marks import override_mark
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.tokens.models import Token
from mining.classic.findings import Findings
from mining.learner.model import LearnerModel
from tests.fixtures import DOUBLE_WRONG_PROGRAM, create_signed_in_client

SENTINEL = "quokka"
# Long enough that an accidental match in a table is improbable.
SENTINEL_ID = 918273645
EXPORTED_BY_EXPERIMENTS = {Participant, Measurement}
TEACHER_ONLY_MODELS = {Invitation, PendingEmail, Token}


def populate_student_tables(student, question, teacher, text):
    """Create a row for `student` in every table that can hold student data."""
    course, now = student.course, timezone.now()
    foreign_keys = {"enrolment": student, "question_id": question.id}
    record_marked_submissions(
        course, [MarkedSubmission(student.pk, question.id, False, now, code=f"# {text}\n" * 900)]
    )
    submission = student.submissions.get()
    submission_models.Diagnosis.objects.create(submission=submission, message=text)
    submission_models.Draft.objects.create(
        **foreign_keys, code=f"# an earlier draft by {text}\n" * 900
    )
    student.drafts.update(code=text)
    submission_models.Run.objects.create(**foreign_keys, code=text)
    hint = submission_models.HintDecision.objects.create(
        **foreign_keys, created_at=now, reasons=[text]
    )
    hint.clicks.create(target="topic", slug="types")
    override_mark(teacher, student, question.id, 7, f"{text} was ill")
    Extension.objects.create(enrolment=student, week=1, closes=now)
    upload = Upload.objects.create(course=course, status="saved", status_at=now)
    Upload.objects.create(course=course, status_at=now, content=text.encode())
    column = Column.objects.create(upload=upload, assessment="Quiz", summative=False, topics=[])
    Score.objects.create(column=column, enrolment=student, share=0.5)
    report = Report.objects.create(course=course, as_of=now, status="ready")
    Mention.objects.create(report=report, enrolment=student, rank=1, figures={})
    schedule = {
        "starts_at": now,
        "planned_end": now,
        "ends_at": now + timedelta(1),
        "run_in_days": 0,
    }
    experiment = Experiment.objects.create(course=course, arms=[], stage="finished", **schedule)
    unit = experiment.units.create(key=f"student-{student.pk}")
    participant = experiment.participants.create(enrolment=student, entry="drawn", unit=unit.key)
    Measurement.objects.create(participant=participant, practice=1)
    publish_snapshot(course, now, Findings(), LearnerModel(), {student.external_id: "weak"})
    create_signed_in_client(student)


@pytest.fixture
def populated_student(course, question, teacher, classmate):
    user = User.objects.create(pk=SENTINEL_ID, username=SENTINEL, name=f"{SENTINEL} Q")
    student = Enrolment.objects.create(
        pk=SENTINEL_ID, course=course, user=user, external_id=f"{SENTINEL}-7", name=user.name
    )
    populate_student_tables(classmate, question, teacher, "wombat")
    populate_student_tables(student, question, teacher, SENTINEL)
    return student


def find_models_containing(*substrings):
    def dump_rows(model):
        rows = model._base_manager.values_list()
        return repr(
            [
                [bytes(cell) if isinstance(cell, memoryview) else cell for cell in row]
                for row in rows
            ]
        )

    return {
        model
        for model in apps.get_models()
        if any(substring in dump_rows(model) for substring in substrings)
    }


def get_dependent_models(model):
    """Return the models that reference `model` through foreign keys, transitively."""
    related_models = {
        relation.related_model
        for relation in model._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ForeignObjectRel) and relation.field.name != "teacher"
    }
    return related_models.union(*map(get_dependent_models, related_models - {model}))


def test_export_covers_every_model_with_student_rows():
    exported_models = {section.model for section in SECTIONS.values()} | EXPORTED_BY_EXPERIMENTS
    assert get_dependent_models(Enrolment) - TEACHER_ONLY_MODELS == exported_models


def test_export_contains_only_that_students_rows(populated_student, run_command):
    output = run_command(
        "export_student", "--course", "python", "--student", populated_student.external_id
    )
    student_export = json.loads(output)
    assert {len(student_export[section]) for section in [*SECTIONS, "ability", "experiments"]} == {
        1
    }
    assert student_export["submissions"][0]["question_slug"] == "double"
    assert student_export["login"]["username"] == SENTINEL
    assert "wombat" not in output
    assert "password" not in output


def test_export_omits_hidden_cases(student, question, submit_and_judge):
    assert "7142" in json.dumps(
        submit_and_judge(student, question, DOUBLE_WRONG_PROGRAM).stored_verdict
    )
    verdict = export_student_data(student)["submissions"][0]["verdict"]
    assert verdict["kind"] == "wrong-answer"
    assert "7142" not in json.dumps(verdict)


def test_erasure_deletes_all_student_rows_and_keeps_other_students(populated_student, classmate):
    expected = export_student_data(classmate)
    assert len(find_models_containing(SENTINEL, str(SENTINEL_ID))) >= 15
    erase_student(populated_student)
    assert find_models_containing(SENTINEL, str(SENTINEL_ID)) == set()
    session_user_ids = [session.get_decoded()["_auth_user_id"] for session in Session.objects.all()]
    assert session_user_ids == [str(classmate.user_id)]
    assert export_student_data(classmate) == expected


def test_erasure_keeps_login_used_by_another_course(student, other_course_teacher):
    other_enrolment = enrol_user(other_course_teacher.course, student.user)
    erase_student(student)
    assert list(User.objects.get(username="student").enrolments.all()) == [other_enrolment]


def test_erase_command_requires_confirmation(student, run_command):
    with pytest.raises(CommandError, match="--yes"):
        run_command("erase_student", "--course", "python", "--student", "student")
    assert Enrolment.objects.filter(pk=student.pk).exists()


def test_erase_command_removes_data_from_database_file(
    transactional_db, populated_student, run_command
):
    def read_database_bytes():
        path = Path(connection.settings_dict["NAME"])
        # Closing a descriptor in this process would release its locks on the database.
        return subprocess.check_output(["cat", path, f"{path}-wal"])

    if connection.vendor == "sqlite":
        assert SENTINEL.encode() in read_database_bytes()
    run_command(
        "erase_student", "--course", "python", "--student", populated_student.external_id, "--yes"
    )
    assert not find_models_containing(SENTINEL)
    if connection.vendor == "sqlite":
        assert SENTINEL.encode() not in read_database_bytes()
        assert b"wombat" in read_database_bytes()
