import pytest
from django.apps import apps
from django.utils import timezone

from challenge.common.sql import fetch_instance, update_rows
from challenge.submissions.actions import submit_program
from challenge.submissions.models import Submission
from tests.fixtures import DOUBLE_SOLUTION


def get_field_values(instance):
    values = {field.attname: getattr(instance, field.attname) for field in instance._meta.fields}
    return {name: (type(value), value) for name, value in values.items()}


def test_fetch_instance_matches_orm_for_every_populated_model(student, question, submit_and_judge):
    submit_and_judge(student, question, "print('%s', \"'; --\", 'é')")
    instances = [instance for model in apps.get_models() if (instance := model.objects.first())]

    assert len(instances) >= 8
    for expected in instances:
        actual = fetch_instance(type(expected), f"{expected._meta.pk.column} = %s", expected.pk)
        assert get_field_values(actual) == get_field_values(expected)


def test_fetch_instance_loads_related_row_in_same_query(
    student, question, django_assert_num_queries
):
    expected = Submission.objects.get(pk=submit_program(student, question, DOUBLE_SOLUTION).pk)

    with django_assert_num_queries(1):
        actual = fetch_instance(Submission, "code = %s", DOUBLE_SOLUTION, related="course")
        course_values = get_field_values(actual.course)

    assert get_field_values(actual) == get_field_values(expected)
    assert course_values == get_field_values(expected.course)


@pytest.mark.parametrize("submission_id", [0, 10**30])
def test_fetch_instance_returns_none_for_unknown_id(db, submission_id):
    assert fetch_instance(Submission, "id = %s", submission_id) is None


def test_update_rows_stores_same_values_as_orm(student, question):
    sql_submission, orm_submission, unchanged_submission = (
        submit_program(student, question, DOUBLE_SOLUTION) for _ in range(3)
    )
    changes = {"submitted_at": timezone.now(), "stored_verdict": {"100%s": ["é"]}, "passed": None}

    row_counts = [update_rows(Submission, changes, "id = %s", pk) for pk in (sql_submission.pk, 0)]
    Submission.objects.filter(pk=orm_submission.pk).update(**changes)

    stored_values = Submission.objects.values_list(*changes)
    assert row_counts == [1, 0]
    assert (
        stored_values.get(pk=sql_submission.pk)
        == stored_values.get(pk=orm_submission.pk)
        != stored_values.get(pk=unchanged_submission.pk)
    )
