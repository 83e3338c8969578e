from datetime import UTC, datetime, timedelta

import pytest
from django.db.models import UniqueConstraint
from django.urls import reverse

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.actions import enrol_user, ensure_students
from challenge.courses.models import Enrolment
from challenge.experiments.models import Entry, Experiment
from challenge.gradebook.models import Upload
from challenge.gradebook.queries import iterate_uploaded_marks
from challenge.merging.actions import merge_students
from challenge.merging.actions.conflicts import CONFLICT_RESOLVERS
from challenge.merging.actions.students import get_enrolment_relations
from challenge.nightly.queries import get_current_snapshot
from challenge.submissions.actions.deadlines import grant_extension, set_week_dates
from challenge.submissions.actions.marks import override_mark
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Origin, Status, Submission
from tests.fixtures import create_enrolment, create_question, create_signed_in_client

NOON = datetime(2030, 3, 1, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)


def record_results(student, question, pass_flags, submitted_at=NOON):
    rows = [
        MarkedSubmission(student.pk, question.id, passed == "P", submitted_at)
        for passed in pass_flags
    ]
    record_marked_submissions(student.course, rows)


def get_marks(student):
    return dict(student.progress.values_list("question__slug", "mark"))


def create_experiment(course):
    dates = dict.fromkeys(["starts_at", "planned_end", "ends_at", "drawn_at"], NOON)
    return Experiment.objects.create(
        course=course, arms=["none", "adaptive"], unit="student", run_in_days=0, **dates
    )


def assign_arm(experiment, student, arm, entry, **fields):
    unit = experiment.units.create(key=f"student-{student.pk}", arm=arm)
    experiment.participants.create(enrolment=student, arm=arm, entry=entry, unit=unit.key, **fields)


def test_every_model_unique_per_enrolment_has_resolver():
    unique_models = {
        relation.related_model
        for relation in get_enrolment_relations()
        if relation.one_to_one
        or any(
            isinstance(constraint, UniqueConstraint) and relation.field.name in constraint.fields
            for constraint in relation.related_model._meta.constraints
        )
    }
    assert unique_models
    assert unique_models <= CONFLICT_RESOLVERS.keys()


def test_merge_recomputes_marks_from_both_histories(teacher, student, classmate, question):
    record_results(student, question, "FFF", NOON - HOUR)
    record_results(classmate, question, "FFP")
    merge_students(teacher, student, classmate)
    progress = student.progress.get()
    assert (progress.submissions, progress.failures, progress.mark) == (6, 5, 9)
    assert not Enrolment.objects.filter(pk=classmate.pk).exists()


def test_merge_keeps_latest_active_override(course, teacher, student, classmate, question):
    other_question = create_question(course, "other")
    override_mark(teacher, student, question.id, 3, "First")
    override_mark(teacher, classmate, question.id, 7, "Second")
    override_mark(teacher, classmate, other_question.id, 4, "Stands")
    override_mark(teacher, student, other_question.id, None, "Cleared")
    record_results(student, other_question, "P")
    merge_students(teacher, student, classmate)
    assert get_marks(student) == {"double": 7, "other": 4}
    assert student.overrides.count() == 4


def test_merge_applies_later_extension_to_both_histories(
    course, teacher, student, classmate, question
):
    record_results(student, question, "P", NOON + 2 * HOUR)
    Submission.objects.update(origin=Origin.SITE)
    set_week_dates(course, {1: {"closes": NOON, "exam_closes": NOON}})
    grant_extension(student, 1, NOON + HOUR, NOON + HOUR)
    grant_extension(classmate, 1, NOON + 3 * HOUR, None)
    assert get_marks(student) == {"double": None}
    merge_students(teacher, student, classmate)
    assert get_marks(student) == {"double": 10}
    extensions = student.extensions.values_list("closes", "exam_closes")
    assert list(extensions) == [(NOON + 3 * HOUR, NOON + HOUR)]


def test_merge_keeps_drafts_hints_and_runs_of_both_enrolments(
    teacher, student, classmate, question
):
    for enrolment, code in (student, "x = 1"), (classmate, "y = 2\nz = 3"):
        enrolment.drafts.create(question_id=question.id, code=code)
        enrolment.runs.create(question_id=question.id, code=code)
        hint = enrolment.hints.create(question_id=question.id, key="same", created_at=NOON)
        hint.clicks.create(target="topic", slug="types")
    merge_students(teacher, student, classmate)
    expected_draft = "x = 1\n\n# Your draft from your other account:\n# y = 2\n# z = 3"
    assert student.drafts.get().code == expected_draft
    assert student.runs.count() == student.hints.exclude(clicks=None).count() == 2


def test_merge_prefers_score_over_absence(course, teacher, student, classmate):
    for name, fractions in [
        ("Lab 1", {student: 0.8, classmate: None}),
        ("Lab 2", {student: 0.7, classmate: 0.4}),
        ("Lab 3", {classmate: 0.6}),
        ("Lab 3", {student: None}),
    ]:
        upload = course.uploads.create(status=Upload.Status.SAVED, status_at=NOON)
        column = upload.columns.create(assessment=name, name=name, summative=False, topics=[])
        for enrolment, fraction in fractions.items():
            column.scores.create(enrolment=enrolment, share=fraction)
    merge_students(teacher, student, classmate)
    fractions = {
        item.name: marks[student.pk].fraction for item, marks in iterate_uploaded_marks(course)
    }
    assert fractions == {"Lab 1": 0.8, "Lab 2": 0.7, "Lab 3": 0.6}


def test_merge_transfers_ability_group(course, teacher, student, classmate):
    abilities = {"weak": [classmate.pk], "medium": [], "strong": []}
    course.snapshots.create(mined_at=NOON, findings={}, learner={}, abilities=abilities)
    merge_students(teacher, student, classmate)
    assert get_current_snapshot(course).abilities == {student.pk: "weak"}


def test_merge_keeps_first_assignment_and_declined_consent(course, teacher, student, classmate):
    experiment = create_experiment(course)
    assign_arm(experiment, student, "adaptive", Entry.LATE, agreed=False, wants_more=4)
    assign_arm(experiment, classmate, "none", Entry.DRAWN, agreed=True)
    merge_students(teacher, student, classmate)
    participant = experiment.participants.get()
    assert (participant.enrolment, participant.arm, participant.entry) == (student, "none", "drawn")
    assert (participant.agreed, participant.wants_more) == (False, 4)
    assert participant.unit == f"student-{student.pk}"
    assert experiment.units.get(key=participant.unit).arm == "none"
    assert experiment.units.count() == 2
    assert "different arms" in experiment.events.get().text
    assert Experiment.objects.get().stale_since


def test_merge_form_defaults_to_roster_id_and_active_login(course, teacher, student):
    roster_student = create_enrolment(course, "adal")
    Enrolment.objects.filter(pk=roster_student.pk).update(external_id="0071", name="Ada Student")
    create_signed_in_client(student)
    client = create_signed_in_client(teacher)
    url = reverse("staff:merge_students", args=["python", roster_student.pk, student.pk])
    assert (
        url in client.get(reverse("staff:find_duplicate", args=["python", roster_student.pk])).text
    )
    defaults = {field.name: field.value() for field in client.get(url).context["form"]}
    assert client.post(url, defaults).status_code == 302
    merged_student = course.enrolments.get(role="student")
    assert (merged_student.external_id, merged_student.name, merged_student.user) == (
        "0071",
        "Ada Student",
        student.user,
    )
    assert (merged_student.classroom, merged_student.school) == (student.classroom, student.school)
    assert not User.objects.filter(username="adal").exists()


def test_merge_keeps_login_used_by_another_course(
    teacher, student, classmate, other_course_teacher
):
    other_enrolment = enrol_user(other_course_teacher.course, classmate.user)
    create_signed_in_client(student)
    merge_students(teacher, student, classmate)
    user = User.objects.get(username="classmate")
    assert (user.enrolments.get(), user.name) == (other_enrolment, "Classmate")


def test_merge_requires_two_distinct_visible_students(
    course, school_teacher, student, other_course_teacher
):
    unassigned_student = Enrolment.objects.get(pk=ensure_students(course, ["1"])["1"])
    other_course_student = create_enrolment(other_course_teacher.course, "elsewhere")
    client = create_signed_in_client(school_teacher)
    for duplicate in unassigned_student, other_course_student, school_teacher, student:
        with pytest.raises(UserError, match="two different students"):
            merge_students(school_teacher, student, duplicate)
        url = reverse("staff:merge_students", args=["python", student.pk, duplicate.pk])
        assert client.post(url).status_code == 404


def test_merge_is_rejected_during_judging_or_import(course, teacher, student, classmate, question):
    record_results(classmate, question, "P")
    Submission.objects.update(status=Status.JUDGING)
    with pytest.raises(UserError, match="being judged"):
        merge_students(teacher, student, classmate)
    Submission.objects.update(status=Status.JUDGED)
    course.log_imports.create()
    with pytest.raises(UserError, match="being imported"):
        merge_students(teacher, student, classmate)
    assert get_marks(classmate) == {"double": 10}
