import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from challenge.tokens.actions import authenticate_token, create_token
from challenge.tokens.models import Token
from tests.fixtures import create_signed_in_client

TOKENS_URL = "/c/python/staff/settings/tokens/"


def test_token_secret_is_shown_once_and_not_stored(teacher):
    client = create_signed_in_client(teacher)
    response = client.post(TOKENS_URL, {"name": "<b>Our site</b>"})
    (secret,) = re.findall(r"hw_\w+", response.text)
    assert response["Cache-Control"] == "no-store"
    assert authenticate_token(secret).course == teacher.course
    later_html = client.get(TOKENS_URL).text
    assert "&lt;b&gt;Our site" in later_html
    assert secret[3:-4] not in later_html + str(list(Token.objects.values()))
    assert Token.objects.get().used_on


def test_only_course_manager_can_create_or_revoke_tokens(
    course, teacher, student, school_teacher, other_course_teacher
):
    secret = create_token(course, "Ours")
    token_id = Token.objects.get().pk
    revoke_url = reverse("staff:revoke_token", args=["python", token_id])
    for enrolment in student, school_teacher, other_course_teacher:
        for path in TOKENS_URL, revoke_url:
            assert create_signed_in_client(enrolment).post(path, {"name": "Mine"}).status_code in (
                403,
                404,
            )
    other_course_url = reverse("staff:revoke_token", args=["other", token_id])
    assert create_signed_in_client(other_course_teacher).post(other_course_url).status_code == 404
    assert authenticate_token(secret)

    create_signed_in_client(teacher).post(revoke_url)
    assert not authenticate_token(secret)


def test_token_is_invalid_after_creator_stops_managing_course(teacher, classroom):
    secret = create_token(teacher.course, "Mine", teacher)
    teacher.school = classroom.school
    teacher.save()
    assert not authenticate_token(secret)
    teacher.delete()
    assert not authenticate_token(secret)


def test_create_token_command_creates_course_only_with_create_option(db, run_command):
    with pytest.raises(CommandError, match="no course called"):
        run_command("create_token", "--course", "c-labs")
    with pytest.raises(CommandError, match="web addresses"):
        run_command("create_token", "--course", "c labs", "--create")
    secret = run_command("create_token", "--course", "c-labs", "--create").strip()
    assert authenticate_token(secret).course.slug == "c-labs"
