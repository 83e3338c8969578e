from django.urls import reverse

from challenge.experiments import actions, queries
from challenge.experiments.models import Experiment
from tests.fixtures import create_enrolment, create_question, create_signed_in_client

ANSWERS = {"topics_relevant": 5, "questions_relevant": 3, "wants_more": 4}


def start_second_experiment(scenario):
    """Start an experiment in `scenario` with its run-in on day 22 and the first one's seed."""
    create_question(scenario.course, "undated", week=9)
    for index, student in enumerate(scenario.students):
        scenario.create_submissions(student, scenario.run_in_question, 22, [index % 5 > 0])
    return scenario.start_experiment(
        starts_at=scenario.get_time(22), run_in_days=1, ends_at=scenario.get_time(30)
    )


def get_notices(student, now):
    return [(notice.kind, notice.experiment) for notice in queries.get_study_notices(student, now)]


def test_second_experiment_keeps_notices_of_first(scenario):
    first_experiment = scenario.finish_experiment()
    student = scenario.get_arm_students(first_experiment, "classic")[0]
    second_experiment = start_second_experiment(scenario)
    assert get_notices(student, scenario.get_time(22)) == [
        ("consent", second_experiment),
        ("survey", first_experiment),
    ]

    actions.record_survey_answers(first_experiment, student, ANSWERS, scenario.get_time(22))

    assert get_notices(student, scenario.get_time(22)) == [
        ("consent", second_experiment),
        ("reminder", first_experiment),
    ]


def test_survey_requires_hint_shown_during_that_experiment(scenario):
    first_experiment = scenario.finish_experiment()
    second_experiment = start_second_experiment(scenario)
    actions.advance_experiment(second_experiment, second_experiment.run_in_ends_at)
    common_students = [
        student
        for student in scenario.get_arm_students(second_experiment, "classic")
        if student in scenario.get_arm_students(first_experiment, "classic")
    ]
    hinted_student, offered_student, unhinted_student = common_students[:3]
    scenario.create_hint(hinted_student, "classic", "classic", day=25)
    scenario.create_hint(offered_student, "classic", "classic", status="offered", day=25)

    actions.advance_experiment(second_experiment, second_experiment.ends_at)

    assert get_notices(hinted_student, scenario.get_time(31)) == [
        ("survey", second_experiment),
        ("survey", first_experiment),
    ]
    for student in (offered_student, unhinted_student):
        assert get_notices(student, scenario.get_time(31)) == [
            ("reminder", second_experiment),
            ("survey", first_experiment),
        ]


def test_home_page_links_to_each_experiment(scenario):
    student = create_enrolment(scenario.course, "learner", school=scenario.students[0].school)
    scenario.create_submissions(student, scenario.run_in_question, 1, [True])
    first_experiment = scenario.randomize_experiment(arms=("static", "classic"))
    arm = first_experiment.participants.get(enrolment=student).arm
    scenario.create_hint(student, arm, arm)
    actions.advance_experiment(first_experiment, first_experiment.ends_at)
    start_second_experiment(scenario)

    html = create_signed_in_client(student).get("/c/python/").text

    assert reverse("student:survey", args=["python", first_experiment.pk]) in html
    assert reverse("student:study", args=["python", Experiment.objects.first().pk]) in html
