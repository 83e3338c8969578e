import json

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from challenge.api.schema import build_openapi_document
from challenge.gradebook.actions.reports import generate_queued_report
from challenge.submissions.programs.source import MAX_SOURCE_LENGTH
from tests.api.client import build_submission
from tests.experiments.scenario import ExperimentScenario
from tests.gradebook.cohort import generate_score_rows

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
OPERATIONS = [
    (method.upper(), path)
    for path, item in build_openapi_document()["paths"].items()
    for method in item
]


def test_schema_is_public_valid_and_generated_without_warnings(client):
    schema = client.get("/api/schema/").json()
    validate_schema(schema)
    assert not GENERATOR_STATS
    assert all(path.startswith("/api/v1/") for path in schema["paths"])
    for operation in (
        operation_schema
        for path_item in schema["paths"].values()
        for operation_schema in path_item.values()
    ):
        assert operation["summary"]
        assert operation["security"] == [{"token": []}]


@pytest.fixture(scope="module")
def schema():
    # Generating strings near MAX_SOURCE_LENGTH is slow, and test_errors.py covers that limit.
    text = json.dumps(build_openapi_document()).replace(f": {MAX_SOURCE_LENGTH},", ": 300,")
    loaded_schema = schemathesis.openapi.from_dict(json.loads(text))
    loaded_schema.app = get_wsgi_application()
    return loaded_schema


@pytest.fixture
def valid_requests(api, course, question):
    """Map each operation to the path id and body of a request that must succeed."""
    experiment_id = ExperimentScenario(course).finish_experiment().pk
    submission_id = api("POST", "submissions", build_submission())["id"]
    hint_request = {"student": "ann", "question": "double", "rung": 1}
    hint = api("POST", "hints", hint_request)["hint"]
    section = {"heading": "Input", "url": "https://example.org/input", "topics": ["input"]}
    api("PUT", "notes/input", section)
    scores = [row | {"topics": row["topics"].split("|")} for row in generate_score_rows()]
    api("POST", "scores", scores)
    report_id = api("POST", "reports")["id"]
    generate_queued_report(report_id)
    ids_by_resource = {
        "topics": "input",
        "notes": "input",
        "questions": "double",
        "students": "ann",
        "submissions": submission_id,
        "hints": hint["id"],
        "mining": api("POST", "mining/runs")["id"],
        "reports": report_id,
        "experiments": experiment_id,
    }
    bodies_by_operation = {
        "saveTopic": {},
        "saveSection": section,
        "saveQuestion": {"week": 1},
        "saveStudents": [{"id": "bo"}],
        "saveStudent": {},
        "sendSubmission": build_submission(),
        "sendSubmissions": [build_submission()],
        "getHint": hint_request | {"explain": True},
        "recordClick": {"target": "topic", "slug": hint["topics"][0]["slug"]},
        "rateHint": {"helpful": True},
        "sendScores": scores[:1],
        "recordConsent": {"student": "ann", "agreed": False},
    }
    paths = build_openapi_document()["paths"]
    return {
        (method, path): (
            ids_by_resource.get(path.split("/")[3]),
            bodies_by_operation.get(paths[path][method.lower()]["operationId"]),
        )
        for method, path in OPERATIONS
    }


@pytest.mark.django_db(transaction=True)
def test_every_operation_succeeds_and_matches_schema(api, schema, valid_requests):
    ordered_operations = sorted(valid_requests, key=lambda operation: operation[0] == "DELETE")
    for method, path in ordered_operations:
        path_id, body = valid_requests[method, path]
        arguments = {"path_parameters": {"id": path_id}} if "{id}" in path else {}
        if body is not None:
            arguments |= {"body": body, "media_type": "application/json"}
        case = schema[path][method].Case(**arguments)

        response = case.call(headers={"Authorization": f"Bearer {api.token}"})

        assert 200 <= response.status_code < 300, (method, path, response.text)
        case.validate_response(response, checks=CHECKS)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_fuzzed_requests_get_documented_responses(api, question, schema, method, path):
    api("POST", "submissions", build_submission())
    api("POST", "hints", {"student": "ann", "question": "double", "rung": 1})
    statuses = set()
    operation = schema[path][method]

    @settings(max_examples=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy() | operation.as_strategy(GenerationMode.NEGATIVE))
    def check_case(case):
        # A random question id would be rejected before the view's logic runs.
        for row in case.body if isinstance(case.body, list) else [case.body]:
            if isinstance(row, dict) and isinstance(row.get("question"), str):
                row["question"] = "double"
        response = case.call(headers={"Authorization": f"Bearer {api.token}"})
        statuses.add(response.status_code)
        case.validate_response(response, checks=CHECKS)

    check_case()
    assert statuses - {401}
