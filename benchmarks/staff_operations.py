"""Staff operations on a simulated site. Import this module only after `django.setup()`."""

import csv
import io
import random
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from benchmarks.sites import COURSE_SLUG, create_signed_in_client
from challenge.accounts.actions import create_user
from challenge.courses.actions import enrol_user
from challenge.courses.models import Enrolment, Policy, Role
from challenge.courses.queries import get_course_by_slug, get_students
from challenge.experiments import actions as experiments
from challenge.experiments.models import Consent, Measure, Stage, UnitKind
from challenge.experiments.plans import Plan
from challenge.gradebook.actions import generate_report
from challenge.gradebook.actions.uploads import confirm_upload
from challenge.gradebook.models import Report, Upload
from mining.simulation.cohort import DEFAULT_START

START = datetime.fromtimestamp(DEFAULT_START, UTC)
END = START + timedelta(weeks=5)
GRADEBOOK_COLUMN_COUNT = 10


def get_or_create_teacher() -> Enrolment:
    course = get_course_by_slug(COURSE_SLUG)
    enrolment = course.enrolments.filter(role=Role.TEACHER).first()
    return enrolment or enrol_user(
        course, create_user("teacher", "T", None, is_admin=True), Role.TEACHER
    )


def export_marks() -> None:
    response = create_signed_in_client(get_or_create_teacher()).get(
        reverse("staff:marks", args=[COURSE_SLUG])
    )
    assert (
        sum(chunk.count(b"\n") for chunk in response)
        > get_students(get_course_by_slug(COURSE_SLUG)).count()
    )


def generate_weekly_report() -> None:
    assert (
        generate_report(get_course_by_slug(COURSE_SLUG), END, weekly=True).status
        == Report.Status.READY
    )


def randomize_experiment() -> None:
    plan = Plan(
        name="Adaptive hints against none",
        arms=(Policy.NONE, Policy.ADAPTIVE),
        unit=UnitKind.STUDENT,
        outcome=Measure.PRACTICE,
        consent=Consent.OPT_OUT,
        starts_at=START,
        run_in_days=7,
        ends_at=END,
    )
    experiment = experiments.save_plan(get_course_by_slug(COURSE_SLUG), plan, START)
    experiments.start_experiment(experiment, START)
    experiments.advance_experiment(experiment, experiment.run_in_ends_at)
    assert experiment.stage == Stage.RUNNING


def finish_experiment() -> None:
    experiment = get_course_by_slug(COURSE_SLUG).experiments.get()
    experiments.advance_experiment(experiment, END)
    assert experiment.results is not None
    assert experiment.results.final


def write_gradebook(path: Path) -> None:
    rng, buffer = random.Random(0), io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(["id", *(f"Lab {index} /100" for index in range(GRADEBOOK_COLUMN_COUNT))])
    for student_id in get_students(get_course_by_slug(COURSE_SLUG)).values_list(
        "external_id", flat=True
    ):
        writer.writerow([student_id, *rng.choices(range(101), k=GRADEBOOK_COLUMN_COUNT)])
    path.write_text(buffer.getvalue(), encoding="utf-8")


def preview_gradebook(path: Path) -> None:
    form_data = {"file": SimpleUploadedFile(path.name, path.read_bytes())}
    response = create_signed_in_client(get_or_create_teacher()).post(
        reverse("staff:gradebooks", args=[COURSE_SLUG]), form_data, follow=True
    )
    assert response.status_code == HTTPStatus.OK
    assert b'name="confirm"' in response.content


def confirm_gradebook() -> None:
    upload = get_course_by_slug(COURSE_SLUG).uploads.get()
    confirm_upload(upload)
    assert upload.status == Upload.Status.SAVED
