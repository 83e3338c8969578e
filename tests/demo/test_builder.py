import pytest
from django.utils import timezone

from challenge.demo.builder import PLANTED_EFFECTS, build_demo
from challenge.gradebook.queries import get_ready_reports
from tests.fixtures import PASSWORD


@pytest.mark.slow
def test_build_demo_creates_reports_final_experiment_and_failing_student(db, sandbox, client):
    course = build_demo(PASSWORD, timezone.now(), lambda done_count, total_count: None)
    reports, experiment = get_ready_reports(course), course.experiments.get()
    assert reports.count() >= 3
    assert PLANTED_EFFECTS.exam_gap_topic.replace("-", " ") in reports[0].finding.lower()
    assert experiment.is_final

    client.post("/sign-in/", {"username": "teacher", "password": PASSWORD})
    assert "simulated" in client.get(f"/c/example/staff/experiments/{experiment.pk}/").text

    client.post("/sign-in/", {"username": "stuck", "password": PASSWORD})
    next_question = client.get("/c/example/").context["next_row"].question
    assert "hint" in client.get(f"{next_question.url}-/hint/").text.lower()
    feedback = client.get(next_question.url).context["feedback"]
    assert not feedback.verdict.passed
    assert feedback.failure or feedback.traceback
