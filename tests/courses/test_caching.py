import ast
from functools import cached_property
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

import challenge
from challenge.courses.caching import CACHED_FUNCTIONS
from challenge.courses.models import Course, CourseContent
from challenge.courses.queries.catalogue import get_catalogue
from challenge.nightly.queries import get_current_snapshot

CONTENT_MODELS = [model for model in apps.get_models() if issubclass(model, CourseContent)]
REQUIRED_VALUES = {
    "Week": {"number": 1},
    "Snapshot": {"mined_at": timezone.now(), "findings": {}, "learner": {}, "abilities": {}},
    "Inheritance": {"findings": {}},
}
WRITES = {
    "save": lambda rows, row: row.save(),
    "delete": lambda rows, row: row.delete(),
    "update": lambda rows, row: rows.update(course=row.course),
    "bulk_update": lambda rows, row: rows.bulk_update([row], ["course"]),
    "bulk_create": lambda rows, row: rows.bulk_create([row], ignore_conflicts=True),
    "bulk_delete": lambda rows, row: rows.all().delete(),
    "update_or_create": lambda rows, row: rows.update_or_create({"course": row.course}, pk=row.pk),
}


def get_stored_version(course):
    return Course.objects.get(pk=course.pk).version


@pytest.mark.parametrize("model", CONTENT_MODELS, ids=lambda model: model.__name__)
def test_write_replaces_version_of_own_course_only(course, model):
    other_course = Course.objects.create(slug="other")
    for name, write in WRITES.items():
        model.objects.all().delete()
        row = model.objects.create(course=course, **REQUIRED_VALUES.get(model.__name__, {}))
        version = get_stored_version(course)
        write(model.objects, row)
        assert get_stored_version(course) != version, name
    assert get_stored_version(other_course) == other_course.version


def test_cached_functions_read_only_models_that_invalidate_the_cache(course, question):
    assert get_current_snapshot.__wrapped__ in CACHED_FUNCTIONS
    with CaptureQueriesContext(connection) as queries:
        for function in CACHED_FUNCTIONS:
            result = function(course)
            for name, attribute in vars(type(result)).items():
                if isinstance(attribute, cached_property):
                    getattr(result, name)
        get_catalogue(course).get_body(question.id)
    sql = " ".join(query["sql"] for query in queries)
    queried_models = {model for model in apps.get_models() if model._meta.db_table in sql}
    assert queried_models - {Course} == set(CONTENT_MODELS)


def test_no_raw_sql_helper_writes_to_a_cached_model():
    written_models = {
        ast.unparse(node.args[0]).rpartition(".")[2]
        for path in Path(challenge.__file__).parent.rglob("*.py")
        if "_rows(" in (source := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith(("insert_rows", "update_rows"))
    }
    assert "Enrolment" in written_models
    assert written_models.isdisjoint(model.__name__ for model in CONTENT_MODELS)


def test_instance_loaded_before_write_reads_new_content(course, question):
    earlier_instance = Course.objects.get()
    assert not get_catalogue(earlier_instance).questions["double"].retired
    course.questions.update(retired=True)
    assert get_catalogue(earlier_instance).questions["double"].retired


def test_saving_stale_course_does_not_restore_cache_entry(course, question):
    outdated_instance = Course.objects.get()
    get_catalogue(outdated_instance)
    course.questions.update(title="Renamed")
    outdated_instance.save()
    assert get_catalogue(Course.objects.get()).questions["double"].title == "Renamed"


def test_rolled_back_write_is_not_served_from_cache(course, question):
    with transaction.atomic():
        course.questions.update(title="Renamed")
        assert get_catalogue(course).questions["double"].title == "Renamed"
        transaction.set_rollback(True)
    assert get_catalogue(Course.objects.get()).questions["double"].title == "Double"


def test_write_matching_no_rows_preserves_cache(course, question, django_assert_num_queries):
    catalogue = get_catalogue(course)
    course.questions.filter(slug="missing").delete()
    with django_assert_num_queries(0):
        assert get_catalogue(course) is catalogue
