"""Mining, scores, reports and experiments."""

import pytest

from challenge.gradebook.actions.reports import generate_queued_report
from challenge.gradebook.models import Score
from challenge.nightly.actions.mining import run_mining
from tests.experiments.scenario import ExperimentScenario
from tests.gradebook.cohort import generate_score_rows
from tests.nightly.sample_class import add_sample_class

SCORE = {"assessment": "Lab", "kind": "formative", "topics": ["input"], "score": 7, "max": 10}


def test_repeated_mining_request_queues_one_run(api):
    run = api("POST", "mining/runs")
    assert run["status"] == "queued"
    assert api("POST", "mining/runs") == run == api("GET", f"mining/runs/{run['id']}")


def test_findings_endpoint_returns_current_snapshot(api, course):
    assert api("GET", "mining/findings")["mined_at"] is None
    add_sample_class(course)
    run_mining(course)
    assert api("GET", "mining/findings")["findings"]["rules"]


def test_scores_match_student_ids_exactly(api):
    api("PUT", "students/7", {})
    rows = [SCORE | {"student": external_id} for external_id in ("007", "ann", "Ann")]
    assert api("POST", "scores", rows) == {"scores": 3, "students": 3}
    assert set(Score.objects.values_list("enrolment__external_id", flat=True)) == {
        *("007", "ann", "Ann")
    }


@pytest.mark.parametrize(
    ("invalid_fields", "field"),
    [
        ({"score": 11}, "score"),
        ({"max": 0}, "max"),
        ({"time": "2999-01-01T00:00:00Z"}, "time"),
        ({"topics": ["|"]}, "topics"),
    ],
)
def test_invalid_score_is_reported_and_rejects_whole_list(api, course, invalid_fields, field):
    rows = [SCORE | {"student": "a"}, SCORE | {"student": "b"} | invalid_fields]
    assert api.get_error("POST", "scores", rows) == (400, field, 2)
    assert not course.enrolments.exists()


def test_report_is_built_from_posted_scores(api):
    api(
        "POST",
        "scores",
        [row | {"topics": row["topics"].split("|")} for row in generate_score_rows()],
    )
    report_id = api("POST", "reports")["id"]
    assert api("GET", f"reports/{report_id}")["figures"] is None
    generate_queued_report(report_id)

    report = api("GET", f"reports/{report_id}")
    assert (report["status"], report["figures"]["students"]) == ("ready", 40)
    assert report["figures"]["topics"]
    assert "pupil-" not in str(report)
    assert [summary["id"] for summary in api("GET", "reports")["results"]] == [report_id]
    mentions = api("GET", f"reports/{report_id}/students")["results"]
    assert mentions
    assert all(mention["student"].startswith("pupil-") for mention in mentions)


def test_experiment_response_omits_student_ids(api, course):
    experiment_id = ExperimentScenario(course).finish_experiment().pk
    (summary,) = api("GET", "experiments")["results"]
    detail = api("GET", f"experiments/{experiment_id}")
    assert summary.items() <= detail.items()
    assert detail["results"]["primary"]["contrasts"][0]["difference"]["effect"] > 0
    assert "pupil-" not in str(detail)
