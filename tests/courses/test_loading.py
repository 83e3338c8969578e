import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError

from challenge.courses.actions import authoring, loading
from challenge.courses.actions.loading import EditConflictError, load_course
from challenge.courses.course_format import NotesFile, TopicEntry, parse_course, validation
from challenge.courses.course_format.serialization import serialize_course
from challenge.courses.models import Course
from challenge.courses.queries.catalogue import get_catalogue
from challenge.courses.queries.export import export_course
from judge import JudgeUnavailable
from tests.courses.small_course import FILES, build_course, write_course
from tests.fixtures import create_enrolment

pytestmark = pytest.mark.django_db

WITHOUT_DOUBLE = {name: None for name in FILES if name.startswith("questions/double/")}
WRONG_ANSWER = {"questions/double/cases/1.ans": "11\n"}


@pytest.fixture
def loaded_course():
    return load_course(build_course()).course


def test_loaded_course_exports_identically():
    definition = build_course(
        {"course.toml": FILES["course.toml"] + "[[weeks]]\nnumber=1\nopens=2030-06-01"}
    )
    assert export_course(load_course(definition).course) == definition


def test_load_course_is_idempotent(loaded_course):
    assert str(load_course(build_course()).changes) == "nothing changed"


def test_changed_case_is_stored_and_reported_for_rejudging(loaded_course):
    result = load_course(build_course(WRONG_ANSWER))
    assert (result.changes.updated, result.cases_changed) == (["question double"], ["double"])
    assert loaded_course.questions.get(slug="double").spec.cases[1].expected == "11\n"


def test_removed_question_is_retired_and_restored_by_reload(loaded_course, submit_and_judge):
    submit_and_judge(
        create_enrolment(loaded_course, "ann"),
        get_catalogue(loaded_course).questions["double"],
        "print(4)",
    )
    course = load_course(build_course(WITHOUT_DOUBLE)).course
    assert get_catalogue(course).questions["double"].retired
    assert course.submissions.count() == 1
    assert not get_catalogue(load_course(build_course()).course).questions["double"].retired


def test_load_preserves_imported_questions_and_export_is_valid(loaded_course):
    for slug in ["logged", "Unit 1/2"]:
        loaded_course.questions.create(slug=slug, title=slug)
    assert not load_course(build_course()).changes.removed
    exported_course = parse_course(serialize_course(export_course(loaded_course)))
    assert [question.slug for question in exported_course.questions] == [
        "double",
        "logged",
        "Half_It",
    ]


def test_edit_conflicts_are_listed_and_abort_load(loaded_course):
    authoring.set_question_retired(loaded_course.questions.get(slug="double"), True)
    authoring.save_page(loaded_course, NotesFile("extra", "# Extra"), is_new=True)
    authoring.save_topic(loaded_course, TopicEntry("dice", "games", "Throwing dice"), is_new=False)
    with pytest.raises(EditConflictError, match="question double, notes page extra, topic dice"):
        load_course(replace(build_course(), title="Renamed"))
    assert Course.objects.get().title == "Café club"
    assert export_course(load_course(build_course(), overwrite=True).course) == build_course()


def test_loading_own_export_clears_browser_edit_flags(loaded_course):
    authoring.save_page(loaded_course, NotesFile("rolling", "# Better"), is_new=False)
    assert not load_course(export_course(loaded_course)).changes.updated
    assert load_course(build_course()).changes.updated == ["notes page rolling"]


def test_browser_dates_are_preserved_when_definition_omits_week(loaded_course):
    loaded_course.weeks.create(
        number=1, opens=datetime(2030, 1, 1, tzinfo=UTC), edited_in_browser=True
    )
    assert load_course(build_course()).course.weeks.count() == 1


def test_example_course_loads():
    assert (
        load_course(loading.read_example_course()).course.questions.filter(exam=False).count() == 25
    )


def test_load_command_requires_overwrite_on_edit_conflict(loaded_course, run_command, tmp_path):
    authoring.save_page(loaded_course, NotesFile("rolling", "# Better"), is_new=False)
    with pytest.raises(CommandError, match=r"notes page rolling.*--overwrite"):
        run_command("load_course", write_course(tmp_path))
    report = json.loads(run_command("load_course", tmp_path, "--overwrite", "--json"))
    assert report["overwritten"] == ["notes page rolling"]


def test_failing_solution_aborts_load(run_command, tmp_path, sandbox):
    with pytest.raises(CommandError, match="is '10', not '11'"):
        run_command("load_course", write_course(tmp_path, WRONG_ANSWER))
    assert not Course.objects.exists()


def test_load_warns_when_judge_is_unavailable(run_command, tmp_path, monkeypatch, capsys):
    def raise_judge_unavailable(*_):
        raise JudgeUnavailable("Judging needs Linux.")

    monkeypatch.setattr(validation.Judge, "judge", raise_judge_unavailable)
    assert run_command("load_course", write_course(tmp_path)).startswith("Created club")
    assert "Not every solution was judged" in capsys.readouterr().err


def test_loading_new_deadline_recomputes_late_flag(
    loaded_course, submit_and_judge, run_command, tmp_path
):
    submission = submit_and_judge(
        create_enrolment(loaded_course, "ann"),
        get_catalogue(loaded_course).questions["double"],
        "print(4)",
    )
    course_toml = FILES["course.toml"] + "[[weeks]]\nnumber = 1\ncloses = 2020-01-01"
    run_command("load_course", write_course(tmp_path, {"course.toml": course_toml}))
    submission.refresh_from_db()
    assert submission.late
