import pytest
from django.contrib.auth import authenticate

from challenge.accounts.models import User
from challenge.common.exceptions import UserError
from challenge.courses.actions import enrol_user, ensure_students, logins
from challenge.courses.actions.logins import issue_credentials, reset_password
from challenge.courses.actions.roster import import_roster
from challenge.courses.models import Enrolment, Role
from challenge.courses.queries.logins import CredentialScope
from challenge.courses.roster.parsing import RosterEntry
from tests.fixtures import PASSWORD, create_signed_in_client


def test_issued_password_authenticates_and_is_rehashed(teacher):
    import_roster(teacher, [RosterEntry("Ada Lovelace")])
    (credentials,) = issue_credentials(teacher, CredentialScope.NEW)
    user = authenticate(username=credentials.username, password=credentials.password)
    assert user.password.split("$")[3] == teacher.user.password.split("$")[3]


def test_issue_credentials_skips_students_who_signed_in(teacher, student):
    create_signed_in_client(student)
    import_roster(teacher, [RosterEntry("Ada")])
    assert [
        credentials.username for credentials in issue_credentials(teacher, CredentialScope.NEW)
    ] == ["ada"]
    with pytest.raises(UserError, match="Nobody is waiting"):
        issue_credentials(teacher, CredentialScope.NEW)
    assert [
        credentials.username for credentials in issue_credentials(teacher, CredentialScope.UNUSED)
    ] == ["ada"]


def test_issue_credentials_batches_large_roster(teacher, monkeypatch):
    monkeypatch.setattr(logins, "MAX_CREDENTIAL_COUNT", 2)
    import_roster(teacher, [RosterEntry(name) for name in "abc"])
    batches = [
        [credentials.username for credentials in issue_credentials(teacher, CredentialScope.NEW)]
        for _ in range(2)
    ]
    assert batches == [["a", "b"], ["c"]]
    with pytest.raises(UserError, match="Choose one class"):
        issue_credentials(teacher, CredentialScope.UNUSED)


def test_reset_password_invalidates_sessions(school_teacher, student):
    client = create_signed_in_client(student)
    credentials = reset_password(school_teacher, student)
    assert client.get("/account/").status_code == 302
    assert User.objects.get(username="student").check_password(credentials.password)


def test_reset_password_creates_missing_user(teacher, course):
    student = Enrolment.objects.get(pk=ensure_students(course, ["teacher2"])["teacher2"])
    credentials = reset_password(teacher, student)
    assert User.objects.get(enrolments=student).check_password(credentials.password)


@pytest.mark.parametrize("privilege", ["is_admin", "is_teacher", "teaches elsewhere"])
def test_teacher_cannot_reset_staff_password(teacher, student, other_course_teacher, privilege):
    if privilege == "teaches elsewhere":
        enrol_user(other_course_teacher.course, student.user, Role.TEACHER)
    else:
        User.objects.filter(pk=student.user_id).update(**{privilege: True})
    with pytest.raises(UserError):
        reset_password(teacher, student)
    with pytest.raises(UserError):
        issue_credentials(teacher, CredentialScope.UNUSED)
    assert User.objects.get(pk=student.user_id).check_password(PASSWORD)


def test_other_school_teacher_cannot_reset_password(other_school_teacher, student):
    with pytest.raises(UserError):
        reset_password(other_school_teacher, student)
    with pytest.raises(UserError):
        issue_credentials(other_school_teacher, CredentialScope.UNUSED)


def test_add_teacher_command_creates_admin_and_enrolment(course, run_command):
    password = run_command("add_teacher", "Grace", "--course", "python", "--admin").split()[-1]
    user = User.objects.get(username="grace")
    assert user.check_password(password)
    assert user.is_admin
    assert user.enrolments.get().manages_course
