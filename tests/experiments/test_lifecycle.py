from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection

from challenge.accounts.models import School
from challenge.common.exceptions import UserError
from challenge.courses.models import Enrolment, Week
from challenge.experiments import actions, tasks
from challenge.experiments.actions.randomization import randomize_arms
from challenge.experiments.models import Experiment, Stage
from challenge.experiments.plans import build_published_plan
from challenge.experiments.queries.planning import assess_plan
from challenge.experiments.treatment import Treatment, get_treatment
from challenge.jobs.app import app
from challenge.submissions.models import Submission
from tests.experiments.scenario import ExperimentScenario
from tests.fixtures import create_question

DEFAULT_TREATMENT = Treatment(arm="", policy="adaptive", course_policy="adaptive", give_up_point=4)


def get_assignments(experiment):
    return set(experiment.participants.values_list("enrolment", "arm"))


def create_student(course, external_id, school):
    return Enrolment.objects.create(course=course, external_id=external_id, school=school)


def test_start_rejects_too_few_schools(course):
    with pytest.raises(UserError, match="at least 8 schools, and this cohort has 2"):
        ExperimentScenario(course, school_count=2).start_experiment()


@pytest.mark.parametrize(
    ("get_overrides", "message"),
    [
        (lambda day: {"arms": ("none",)}, "differs from the control"),
        (lambda day: {"ends_at": day(6)}, "after the run-in"),
        (lambda day: {"starts_at": day(-8)}, "already be over"),
        (lambda day: {"ends_at": day(500)}, "at most 400 days"),
        (lambda day: {"outcome": "exam", "ends_at": day(15)}, "No exam question"),
    ],
)
def test_start_rejects_invalid_plan(scenario, get_overrides, message):
    with pytest.raises(UserError, match=message):
        scenario.start_experiment(**get_overrides(scenario.get_time))


def test_plan_dates_follow_course_timezone_across_dst_change(course):
    now = datetime(2027, 3, 22, 9, tzinfo=UTC)
    experiment = actions.save_plan(course, build_published_plan(course, now), now)

    assert Experiment.objects.get().run_in_ends_at == datetime(2027, 3, 29, 8, tzinfo=UTC)
    assert experiment.ends_at == datetime(2027, 4, 26, 8, tzinfo=UTC)


def test_started_experiment_blocks_second_start_edit_and_discard(scenario, course):
    experiment = scenario.start_experiment()

    with pytest.raises(UserError, match="Only one"):
        scenario.start_experiment()
    with pytest.raises(UserError, match="frozen"):
        actions.save_plan(
            course,
            build_published_plan(course, scenario.start_time),
            scenario.start_time,
            experiment,
        )
    with pytest.raises(UserError, match="stays on record"):
        actions.discard_draft(experiment)


def test_treatment_is_none_before_scheduled_start(scenario):
    experiment = scenario.start_experiment(starts_at=scenario.get_time(2))
    assert get_treatment(scenario.students[0], scenario.get_time(1)) is None

    actions.advance_experiments(scenario.get_time(2))

    assert get_treatment(scenario.students[0], scenario.get_time(2)) == DEFAULT_TREATMENT
    assert not experiment.participants.exists()


def test_course_policy_is_frozen_until_experiment_stops(scenario, course):
    experiment = scenario.randomize_experiment()
    course.policy = "static"
    course.save()
    control_student = scenario.get_arm_students(experiment, "none")[0]
    assert get_treatment(control_student, scenario.get_time(8)) == Treatment(
        "none", "none", "adaptive", 4
    )

    actions.stop_experiment(experiment, "Term cut short", scenario.get_time(9))

    assert get_treatment(control_student, scenario.get_time(9)) is None


def test_treatment_expires_at_end_without_scheduler(scenario):
    experiment = scenario.randomize_experiment()

    assert (
        get_treatment(scenario.get_arm_students(experiment, "none")[0], experiment.ends_at) is None
    )


def test_randomization_clusters_schools_and_excludes_inactive_students(scenario, course, teacher):
    inactive_student = create_student(course, "idle", scenario.students[0].school)
    pending_student = create_student(course, "waiting", scenario.students[0].school)
    scenario.create_submissions(pending_student, scenario.run_in_question, 2, [None])

    experiment = scenario.randomize_experiment()

    assigned_participants = experiment.participants.exclude(arm="")
    assert assigned_participants.count() == 49
    assert len(set(assigned_participants.values_list("enrolment__school", "arm"))) == 12
    assert get_treatment(inactive_student, scenario.get_time(8)) == DEFAULT_TREATMENT
    assert get_treatment(teacher, scenario.get_time(8)) is None


def test_randomization_and_advance_are_idempotent(scenario):
    experiment = scenario.start_experiment()
    stale_experiment = Experiment.objects.get()
    actions.advance_experiment(experiment, experiment.run_in_ends_at)
    expected = get_assignments(experiment)

    stale_experiment.seed = 2
    randomize_arms(stale_experiment, scenario.get_time(8))
    for _ in range(2):
        actions.advance_experiments(scenario.get_time(22))

    assert get_assignments(experiment) == expected
    assert [event.text.split()[0] for event in experiment.events.all()] == [
        *("Started", "Began", "Drew", "Reached")
    ]


def test_same_seed_produces_same_assignments(scenario):
    first_experiment = scenario.randomize_experiment()
    actions.stop_experiment(first_experiment, "Again", scenario.get_time(8))

    assert get_assignments(scenario.randomize_experiment()) == get_assignments(first_experiment)


def test_advance_stops_experiment_with_too_few_active_schools(scenario):
    experiment = scenario.start_experiment()
    Submission.objects.exclude(enrolment__in=scenario.students[:3]).delete()

    actions.advance_experiment(experiment, experiment.run_in_ends_at)

    assert experiment.stage == Stage.STOPPED
    assert "this cohort has 3" in experiment.events.last().text
    assert get_treatment(scenario.students[0], scenario.get_time(8)) is None


def test_get_treatment_runs_one_query(scenario, django_assert_num_queries):
    scenario.randomize_experiment()

    with django_assert_num_queries(1):
        assert get_treatment(scenario.students[0], scenario.get_time(8)).arm


def test_late_joiner_gets_school_arm_and_keeps_it_after_transfer(scenario, course):
    experiment = scenario.randomize_experiment()
    control_student, treated_student = (
        scenario.get_arm_students(experiment, arm)[0] for arm in ("none", "classic")
    )
    late_joiner = create_student(course, "late", control_student.school)

    assert get_treatment(late_joiner, scenario.get_time(8), store=False).arm == "none"
    assert not late_joiner.participations.exists()
    assert get_treatment(late_joiner, scenario.get_time(8)).arm == "none"
    late_joiner.school = treated_student.school
    late_joiner.save()
    assert get_treatment(late_joiner, scenario.get_time(9)).arm == "none"

    actions.advance_experiment(experiment, scenario.get_time(10))
    assert [(arm.late, arm.moved) for arm in experiment.results.arms] == [(1, 1), (0, 0)]


@pytest.mark.django_db(transaction=True)
def test_concurrent_late_joiners_from_new_school_get_same_arm(scenario, course):
    experiment = scenario.randomize_experiment()
    school = School.objects.create(name="New School")
    late_joiners = [create_student(course, f"new-{index}", school) for index in range(3)]

    def get_arm(student):
        try:
            return get_treatment(student, scenario.get_time(8)).arm
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as executor:
        arms = set(executor.map(get_arm, late_joiners * 2))

    assert arms == {experiment.units.get(block=None).arm}


def test_declining_or_withdrawing_restores_default_policy_and_is_final(scenario):
    experiment = scenario.start_experiment()
    declined_student = scenario.students[0]
    actions.record_consent(experiment, declined_student, False, scenario.get_time(1))
    actions.advance_experiment(experiment, experiment.run_in_ends_at)
    withdrawn_student = scenario.get_arm_students(experiment, "none")[-1]

    actions.record_consent(experiment, withdrawn_student, False, scenario.get_time(8))

    assert {
        get_treatment(student, scenario.get_time(9))
        for student in (declined_student, withdrawn_student)
    } == {DEFAULT_TREATMENT}
    with pytest.raises(UserError, match="too late"):
        actions.record_consent(experiment, withdrawn_student, True, scenario.get_time(9))
    actions.advance_experiment(experiment, scenario.get_time(9))
    arms = experiment.results.arms
    assert [sum(arm.declined for arm in arms), sum(arm.analysed for arm in arms)] == [1, 46]
    assert [arm.withdrew for arm in arms] == [1, 0]


def test_opt_in_includes_only_consenting_students(scenario):
    experiment = scenario.start_experiment(consent="opt-in")
    for student in scenario.students[:10]:
        actions.record_consent(experiment, student, True, scenario.get_time(1))
    actions.advance_experiment(experiment, experiment.run_in_ends_at)
    late_respondent = scenario.students[11]
    assert get_treatment(late_respondent, scenario.get_time(8)) == DEFAULT_TREATMENT

    actions.record_consent(experiment, late_respondent, True, scenario.get_time(8))

    assert get_treatment(late_respondent, scenario.get_time(8)).arm in experiment.arms
    actions.advance_experiment(experiment, scenario.get_time(9))
    assert sum(arm.analysed for arm in experiment.results.arms) == 11


def test_change_end_logs_event(scenario, teacher):
    experiment = scenario.start_experiment()

    actions.change_end(experiment, scenario.get_time(28), "Snow", scenario.get_time(1), teacher)

    event = experiment.events.last()
    assert (event.teacher, event.changes_plan) == (teacher, True)
    assert event.text.endswith("Reason: Snow")
    assert experiment.ends_at - experiment.planned_end == timedelta(weeks=1)


def test_periodic_task_randomizes_due_experiment(scenario):
    experiment = scenario.start_experiment()
    Experiment.objects.update(starts_at=scenario.get_time(-8))
    Submission.objects.update(submitted_at=scenario.get_time(-2))

    tasks.advance_experiments()

    experiment.refresh_from_db()
    assert experiment.stage == Stage.RUNNING
    assert tasks.advance_experiments.name in app.conf.beat_schedule


def test_change_to_counted_questions_is_logged_once(scenario):
    experiment = scenario.randomize_experiment()
    scenario.course.questions.filter(slug="third").update(retired=True)
    create_question(scenario.course, "easier", week=3)
    for day in (8, 9):
        actions.advance_experiment(experiment, scenario.get_time(day))
    assert [event.text for event in experiment.events.filter(changes_plan=True)] == [
        "The questions that count changed. Added: easier. Removed: third."
    ]


def test_randomization_excludes_students_without_run_in_submission(scenario, course):
    early_student, untimed_student = (
        create_student(course, name, None) for name in ("earlier", "untimed")
    )
    for student in (early_student, untimed_student):
        scenario.create_submissions(student, scenario.run_in_question, -1, [True])
    untimed_student.submissions.update(submitted_at=None)

    experiment = scenario.randomize_experiment()

    excluded_participants = experiment.participants.filter(entry="left-out")
    assert {participant.enrolment for participant in excluded_participants} == {
        early_student,
        untimed_student,
    }
    assert sum(arm.assigned for arm in experiment.results.arms) == len(scenario.students)


def test_undated_exam_is_not_counted_until_opened(scenario, course):
    Week.objects.update(exam_opens=None)
    course.refresh_from_db()
    draft = scenario.create_draft(outcome="exam")
    assert assess_plan(draft, scenario.start_time).exam_count == 0
    with pytest.raises(UserError, match="No exam question"):
        actions.start_experiment(draft, scenario.start_time)

    course.questions.filter(exam=True).update(opened_by_staff=True)
    actions.start_experiment(draft, scenario.start_time)

    assert "exam (exam)" in draft.logged_questions


def test_undated_exam_closing_during_run_in_is_not_counted(scenario, course):
    Week.objects.update(exam_opens=None, exam_closes=scenario.get_time(3))
    course.questions.filter(exam=True).update(opened_by_staff=True)
    course.refresh_from_db()

    with pytest.raises(UserError, match="No exam question"):
        scenario.start_experiment(outcome="exam")


def test_change_end_rejects_time_before_primary_outcome(scenario):
    experiment = scenario.start_experiment(outcome="exam")

    with pytest.raises(UserError, match="No exam question"):
        actions.change_end(experiment, scenario.get_time(15), "Holiday", scenario.get_time(1), None)
