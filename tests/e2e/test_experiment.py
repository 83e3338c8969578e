import csv

from playwright.sync_api import expect

from challenge.experiments import actions
from challenge.experiments.models import Experiment
from tests.e2e.steps import assert_accessible, sign_in
from tests.experiments.scenario import ExperimentScenario
from tests.fixtures import create_enrolment


def test_experiment_workflow_from_design_to_report(page, course, teacher):
    scenario = ExperimentScenario(course)

    def open_url_as_user(enrolment, url):
        page.context.clear_cookies()
        sign_in(page, enrolment)
        page.goto(url)

    open_url_as_user(teacher, "/c/python/staff/experiments/")
    page.get_by_role("button", name="Use the published design").click()
    expect(page.get_by_text("The smallest effect")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Change the design").click()
    page.get_by_label("Name", exact=True).fill("Spring trial")
    assert_accessible(page)
    page.get_by_role("button", name="Check this design").click()
    page.get_by_role("button", name="Start the experiment").click()
    expect(page.get_by_text("There are no results yet")).to_be_visible()
    report_url = page.url

    experiment = Experiment.objects.get()
    actions.advance_experiment(experiment, experiment.run_in_ends_at)
    student = create_enrolment(
        course, "pupil", school=scenario.get_arm_students(experiment, "classic")[0].school
    )
    open_url_as_user(student, "/c/python/")
    page.get_by_role("link", name="Read about it and choose").click()
    assert_accessible(page)
    page.get_by_role("button", name="Yes, I will take part").click()
    expect(page.get_by_text("You are in the study")).to_be_visible()

    actions.advance_experiment(experiment, scenario.get_time(8))
    scenario.simulate_treatment_effect(experiment)
    actions.advance_experiment(experiment, experiment.ends_at)
    page.reload()
    page.get_by_role("link", name="Answer three quick questions").click()
    assert_accessible(page)
    for survey_item in page.get_by_role("group").all():
        survey_item.get_by_label("Agree", exact=True).check()
    page.get_by_role("button", name="Send my answers").click()
    expect(page.get_by_text("Thank you for your answers")).to_be_visible()

    open_url_as_user(teacher, report_url)
    expect(page.locator(".finding")).to_contain_text("Students did better with “Classic hints”")
    expect(page.get_by_role("row", name="I would like more hints")).to_contain_text("100%")
    expect(page.locator("figure.chart svg.plot").first).to_be_visible()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export students").click()
    assert len(list(csv.DictReader(download.value.path().read_text().splitlines()))) == 49
