"""Each format's files are as a past version wrote them. Add new ones; never replace the old.

To add a format, run `populate_site()` in a new home, and keep its database, compressed with xz,
a backup, and the output of `observe.py` with SECRET_KEY. All the people in them are simulated.
"""

import json
import lzma
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.operations.sites import Site

# Pseudonyms in an experiment's CSV depend on the key.
SECRET_KEY = "k" * 50
FORMATS = sorted(Path(__file__).parent.glob("format-*"))
RENAMED_COLUMNS = {
    ("experiments_experiment", "counted"): "logged_questions",
    ("experiments_experiment", "tolerance"): "max_imbalance",
    ("gradebook_report", "status_at"): "heartbeat_at",
    ("gradebook_report", "stored_background"): "stored_metadata",
    ("gradebook_report", "stored_figures"): "stored_statistics",
    ("gradebook_report", "tries"): "attempt_count",
    ("logs_logimport", "alive_at"): "heartbeat_at",
    ("nightly_miningrun", "heard_at"): "heartbeat_at",
    ("submissions_rejudge", "changed"): "changed_count",
    ("submissions_rejudge", "done"): "processed_count",
    ("submissions_rejudge", "faults"): "error_count",
    ("submissions_rejudge", "total"): "total_count",
    ("submissions_rejudge", "updated_at"): "heartbeat_at",
    ("submissions_submission", "status_at"): "heartbeat_at",
    ("submissions_submission", "tries"): "attempt_count",
    ("tokens_token", "maker_id"): "created_by_id",
}
# Each removed column, with the expression that now gives its value.
DERIVED_COLUMNS = {("logs_logimport", "finished"): "status = 'finished'"}

OPEN_PAGES_SCRIPT = """
import json
from django.test import Client
from challenge.courses.models import Course
from challenge.submissions.models import HintDecision, Submission
from tests.fixtures import PASSWORD

course = Course.objects.get()
assert all(question.spec.cases for question in course.questions.all())
assert any(case.is_call for question in course.questions.all() for case in question.spec.cases)
digests_match = [
    submission.spec_digest == submission.question.spec_digest
    for submission in Submission.objects.filter(origin="site")
]
assert digests_match and all(digests_match)
assert all(decision.hint.topics for decision in HintDecision.objects.all())
assert all(row.verdict.kind for row in Submission.objects.filter(origin="site"))
stuck = course.enrolments.get(user__username="stuck")
pages = {
    "stuck": ["", "topics/", *(f"q/{q.slug}/-/hint/" for q in course.questions.filter(week=1))],
    "teacher": [
        *("staff/class/", "staff/mining/", f"staff/class/students/{stuck.pk}/"),
        *(f"staff/reports/{report.pk}/" for report in course.reports.all()),
        *(f"staff/experiments/{experiment.pk}/" for experiment in course.experiments.all()),
    ],
}
statuses = {}
for username, paths in pages.items():
    client = Client(headers={"host": "localhost"})
    assert client.login(username=username, password=PASSWORD)
    statuses |= {path: client.get(f"/c/example/{path}").status_code for path in paths}
print(json.dumps(statuses))
"""


def normalize_case_kind(json_object):
    """Return `json_object` with format 1's boolean `is_call` converted to `kind`."""
    if "is_call" in json_object:
        json_object["kind"] = "call" if json_object.pop("is_call") else "stdin"
    return json_object


def parse_json_cell(cell):
    """Parse `cell` if it is JSON, since equal values can be serialized differently."""
    with suppress(ValueError):
        if isinstance(cell, str) and cell.startswith(("{", "[")):
            return json.loads(cell, object_hook=normalize_case_kind)
    return cell


def build_column_expression(table, column):
    current_name = RENAMED_COLUMNS.get((table, column), column)
    return DERIVED_COLUMNS.get((table, column), f'{table}."{current_name}"')


def build_select_list(table, original_columns):
    """Return a SELECT list for `table` that aliases each current column to its name in
    `original_columns`.
    """
    return ", ".join(
        f'{build_column_expression(table, column)} AS "{column}"' for column in original_columns
    )


def read_tables(database_path, tables=None):
    """Return each table's columns and rows, limited to the columns in `tables` if it is passed."""
    with closing(sqlite3.connect(database_path)) as connection:
        table_query = "SELECT name FROM sqlite_master WHERE type = 'table'"
        table_names = [name for (name,) in connection.execute(table_query)]
        contents_by_table = {}
        for name in tables or table_names:
            if not name.startswith(("sqlite_", "django_", "auth_")):
                columns = build_select_list(name, tables[name][0]) if tables else "*"
                cursor = connection.execute(f"SELECT {columns} FROM {name} ORDER BY 1")
                contents_by_table[name] = (
                    [column[0] for column in cursor.description],
                    [tuple(map(parse_json_cell, row)) for row in cursor],
                )
        return contents_by_table


def remove_added_keys(actual, expected):
    """Return `actual` without the dictionary keys that `expected` lacks, which a later release may
    add.
    """
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: remove_added_keys(actual[key], expected[key]) for key in expected}
    if isinstance(actual, list) and isinstance(expected, list):
        return list(map(remove_added_keys, actual, expected, strict=True))
    return actual


@pytest.mark.slow
@pytest.mark.parametrize("storage", ["database", "backup"])
@pytest.mark.parametrize("directory", FORMATS, ids=lambda directory: directory.name)
def test_data_from_earlier_release_opens_unchanged(tmp_path, directory, storage):
    original_path = tmp_path / "original.sqlite3"
    site = Site(tmp_path / "home", {"HINTWISE_SECRET_KEY": SECRET_KEY})
    original_path.write_bytes(lzma.decompress((directory / "hintwise.sqlite3.xz").read_bytes()))
    original_tables = read_tables(original_path)
    assert len(original_tables["submissions_submission"][1]) > 1000

    site.home.mkdir()
    if storage == "database":
        (site.home / "hintwise.sqlite3").write_bytes(original_path.read_bytes())
        site.run_python("")
    else:
        assert site.run_command("restore", directory / "backup.zip").returncode == 0
    assert read_tables(site.home / "hintwise.sqlite3", original_tables) == original_tables

    expected = json.loads(lzma.decompress((directory / "observed.json.xz").read_bytes()))
    collection_script = (
        "import runpy; runpy.run_module('tests.upgrades.observe', run_name='__main__')"
    )
    actual = json.loads(site.run_python(collection_script))
    for name in expected:
        assert remove_added_keys(actual[name], expected[name]) == expected[name], name

    statuses = json.loads(site.run_python(OPEN_PAGES_SCRIPT))
    assert set(statuses.values()) == {200}, statuses
