from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from challenge.experiments import actions
from tests.fixtures import create_enrolment, create_signed_in_client


@pytest.mark.parametrize(("arm", "status"), [("none", "withheld"), ("adaptive", "shown")])
def test_hint_follows_assigned_arm_and_decision_is_recorded(scenario, arm, status):
    experiment = scenario.randomize_experiment(arms=("none", "adaptive"))
    school = scenario.get_arm_students(experiment, arm)[0].school
    student = create_enrolment(scenario.course, "stuck", school=school)
    scenario.create_submissions(student, scenario.run_in_question, 0, [False] * 5)
    client, hint_url = (
        create_signed_in_client(student),
        reverse("student:hint", args=["python", "run-in"]),
    )

    response_bodies = [client.get(hint_url).text, client.post(hint_url, {"rung": 1}).text]

    assert [bool(text) for text in response_bodies] == [arm != "none"] * 2
    assert list(student.hints.values_list("arm", "status")) == [(arm, status)]
    assert client.get("/c/python/topics/").context["available"] == (arm != "none")

    actions.stop_experiment(experiment, "Enough", timezone.now() + timedelta(days=8))
    assert client.post(hint_url, {"rung": 1}).text
