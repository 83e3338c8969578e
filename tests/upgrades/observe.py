"""Prints what users see of a site's stored data, as JSON.

It uses only commands and URLs, so that the release that stored the data can run it too. The result
of that run is kept as `observed.json.xz`.
"""

import io
import json

import django
from django.core.management import call_command
from django.test import Client

PASSWORD = "plum otter bridge"


def run_command(*arguments):
    stdout = io.StringIO()
    call_command(*arguments, "--course", "example", stdout=stdout)
    return stdout.getvalue()


def fetch_text(client, url):
    response = client.get(url)
    assert response.status_code == 200, url
    return response.getvalue().decode()


def collect_site_outputs():
    token = run_command("create_token").strip()
    api_client = Client(headers={"host": "localhost", "Authorization": f"Bearer {token}"})
    teacher_client = Client(headers={"host": "localhost"})
    assert teacher_client.login(username="teacher", password=PASSWORD)
    outputs = {}

    def record_api_response(path):
        outputs[path] = json.loads(fetch_text(api_client, f"/api/v1/{path}"))
        return outputs[path]

    def record_csv_response(path):
        outputs[path] = fetch_text(teacher_client, f"/c/example/staff/{path}").splitlines()

    record_csv_response("class/marks.csv")
    record_api_response("mining/findings")
    record_api_response("questions")
    for report in record_api_response("reports")["results"]:
        record_api_response(f"reports/{report['id']}")
        record_api_response(f"reports/{report['id']}/students")
    for experiment in record_api_response("experiments")["results"]:
        record_api_response(f"experiments/{experiment['id']}")
        record_csv_response(f"experiments/{experiment['id']}/students.csv")
    for submission in record_api_response("submissions?limit=1000")["results"][::20]:
        record_api_response(f"submissions/{submission['id']}")
    for student in record_api_response("students")["results"]:
        export = json.loads(run_command("export_student", "--student", student["id"]))
        outputs[f"student {student['id']}"] = {
            "verdicts": [submission["verdict"] for submission in export["submissions"]],
            **{section: export[section] for section in ("marks", "hints", "diagnoses")},
        }
    return outputs


if __name__ == "__main__":
    django.setup()
    print(json.dumps(collect_site_outputs()))
