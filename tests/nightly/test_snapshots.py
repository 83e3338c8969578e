import json
import weakref

import pytest
from django.core.management import CommandError

from challenge.common.exceptions import UserError
from challenge.courses.caching import MAX_CACHED_VERSIONS
from challenge.courses.models import Course
from challenge.courses.queries import get_student_by_external_id
from challenge.nightly import actions
from challenge.nightly.actions import mining
from challenge.nightly.models import Inheritance, Snapshot
from challenge.nightly.queries import PublishedSnapshot, get_current_snapshot
from tests.nightly.sample_class import RULE_KEY


def get_rule_keys(course):
    """Return the published rule keys from a reloaded `course`, as another process would."""
    return [
        rule.key for rule in get_current_snapshot(Course.objects.get(pk=course.pk)).findings.rules
    ]


@pytest.fixture
def mined_course(populated_course):
    mining.run_mining(populated_course)
    return populated_course


@pytest.fixture
def next_course(db):
    return Course.objects.create(slug="next", title="Next year")


def test_mine_command_prints_json_findings(populated_course, student, teacher, run_command):
    findings = json.loads(run_command("mine", "--course", "python", "--json"))
    assert findings["ability"].pop(student.external_id) == "medium"
    assert len(findings["ability"]) == 30
    assert all(name.startswith(group) for name, group in findings["ability"].items())
    assert findings["difficulty"] == {"greet": "easy", "share": "hard"}
    assert findings["similarity"] == {"greet": 1, "share": 2}
    assert findings["give_up_point"] == 2.5
    [rule] = findings["rules"]
    assert (rule["if"], rule["then"]) == (["arithmetic", "division"], "types")
    assert (rule["support"], rule["confidence"], rule["cosine"]) == pytest.approx((2 / 3, 1, 1))


def test_mine_command_prints_text_findings(populated_course, run_command):
    output = run_command("mine", "--course", "python")
    assert "Students: 10 weak, 10 medium, 10 strong." in output
    assert "struggle with arithmetic and division also struggle with types" in output


def test_mine_command_handles_empty_course(course, run_command):
    findings = json.loads(run_command("mine", "--course", "python", "--json"))
    assert (findings["ability"], findings["rules"], findings["give_up_point"]) == ({}, [], 4)


def test_mine_command_rejects_unknown_course(course, run_command):
    with pytest.raises(CommandError, match="no course called 'pyton'"):
        run_command("mine", "--course", "pyton")


def test_unmined_course_has_default_snapshot(course, student):
    assert get_current_snapshot(course) == PublishedSnapshot()
    assert get_current_snapshot(student.course).get_ability(student.pk) == "medium"


def test_cached_snapshot_requires_no_queries(mined_course, django_assert_num_queries):
    student = get_student_by_external_id(mined_course, "weak-03")
    get_current_snapshot(mined_course)
    with django_assert_num_queries(0):
        assert get_current_snapshot(student.course).get_ability(student.pk) == "weak"


def test_old_snapshots_are_pruned(monkeypatch, mined_course):
    monkeypatch.setattr(actions.snapshots, "MAX_SNAPSHOT_COUNT", 2)
    first_id = get_current_snapshot(mined_course).id
    mining.run_mining(mined_course)
    mining.run_mining(mined_course)
    assert Snapshot.objects.count() == 2
    assert get_current_snapshot(mined_course).id == first_id + 2


def test_rejected_rule_is_excluded_until_restored(mined_course):
    assert get_rule_keys(mined_course) == [RULE_KEY]
    actions.reject_rule(mined_course, RULE_KEY)
    actions.reject_rule(mined_course, RULE_KEY)
    assert get_rule_keys(mined_course) == []
    mining.run_mining(mined_course)
    assert get_rule_keys(mined_course) == []
    actions.restore_rule(mined_course, RULE_KEY)
    assert get_rule_keys(mined_course) == [RULE_KEY]


def test_reject_rule_raises_for_unknown_key(mined_course):
    with pytest.raises(UserError, match="not one of"):
        actions.reject_rule(mined_course, "a|b|c")


def test_start_from_option_copies_only_rules_and_give_up_point(
    mined_course, next_course, run_command
):
    findings = json.loads(
        run_command("mine", "--course", "next", "--start-from", "python", "--json")
    )
    assert (findings["ability"], findings["difficulty"], findings["give_up_point"]) == ({}, {}, 2.5)
    assert "weak" not in str(Inheritance.objects.get().findings)
    mined_course.delete()
    assert get_rule_keys(next_course) == [RULE_KEY]


def test_inherited_findings_apply_before_first_run(mined_course, next_course):
    actions.inherit_findings(next_course, mined_course)
    assert get_current_snapshot(next_course).findings.give_up_point.rounded_up == 3


def test_rejections_are_inherited(mined_course, next_course):
    actions.reject_rule(mined_course, RULE_KEY)
    actions.inherit_findings(next_course, mined_course)
    assert [rule.key for rule in next_course.rejected_rules.all()] == [RULE_KEY]


def test_inherit_findings_rejects_same_unmined_or_simulated_source(mined_course, next_course):
    with pytest.raises(UserError, match="itself"):
        actions.inherit_findings(mined_course, mined_course)
    with pytest.raises(UserError, match="has no mined rules or give-up point"):
        actions.inherit_findings(mined_course, next_course)
    mined_course.is_simulated = True
    with pytest.raises(UserError, match="simulated"):
        actions.inherit_findings(next_course, mined_course)


def test_erase_student_updates_every_snapshot(mined_course):
    mining.run_mining(mined_course)
    student = get_student_by_external_id(mined_course, "weak-03")
    actions.erase_student(student)
    assert len(get_current_snapshot(mined_course).abilities) == 29
    for snapshot in Snapshot.objects.all():
        assert len(snapshot.abilities["weak"]) == 9
        assert student.pk not in snapshot.abilities["weak"]


def test_student_erased_during_run_is_not_published(populated_course):
    def erase_student_during_run(completed_count, total_count):
        if completed_count > 60:
            populated_course.enrolments.filter(external_id="weak-03").delete()

    mining.run_mining(populated_course, erase_student_during_run)
    assert len(get_current_snapshot(populated_course).abilities) == 29


def test_mine_command_labels_simulated_course(run_command, populated_course):
    assert "simulated" not in run_command("mine", "--course", populated_course.slug)
    populated_course.is_simulated = True
    populated_course.save(update_fields=["is_simulated"])
    assert "30 students. They are simulated." in run_command(
        "mine", "--course", populated_course.slug
    )


def test_snapshot_cache_evicts_old_versions(course):
    snapshot_reference = weakref.ref(get_current_snapshot(course))
    assert snapshot_reference() is not None
    for _ in range(MAX_CACHED_VERSIONS):
        course.save()
        get_current_snapshot(course)
    assert snapshot_reference() is None
