"""Build the demo: the example course in week 5, with a simulated cohort."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, time, timedelta

from challenge.accounts.actions import create_user
from challenge.courses.actions import enrol_user
from challenge.courses.actions.loading import load_course, read_example_course
from challenge.courses.course_format import WeekDates
from challenge.courses.models import Classroom, Course, Enrolment, Policy, Role
from challenge.demo import hint_usage, programs
from challenge.demo.cohorts import build_syllabus, store_cohort
from challenge.experiments import actions as experiments
from challenge.experiments.models import Consent, Experiment, Measure, UnitKind
from challenge.experiments.plans import Plan
from challenge.gradebook.actions import generate_report
from challenge.nightly.actions.mining import run_mining
from challenge.submissions.models import Progress
from mining.simulation.cohort import Cohort, simulate
from mining.simulation.effects import Effects, PlantedRule, Treatment

SEED = 2010
STUDENT_COUNT, SCHOOL_COUNT = 360, 24
WEEK = timedelta(weeks=1)
EXAM_OFFSET = timedelta(days=5)
PLANTED_EFFECTS = Effects(
    rules=(PlantedRule(("types", "division"), "while-loops"),),
    exam_gap_topic="slicing",
    high_low_outliers=5,
    low_high_outliers=3,
    intraclass_correlation=0.05,
    weekly_dropout_rate=0.06,
)
STEP_COUNT = 5


def build_demo(password: str, now: datetime, report_progress: Callable[[int, int], None]) -> Course:
    start_time = (now - 4 * WEEK - timedelta(days=3)).replace(minute=0, second=0, microsecond=0)
    course = _load_dated_example_course(start_time)
    syllabus = build_syllabus(course)

    def simulate_until(effects: Effects, until: datetime) -> Cohort:
        period_options = {"start": start_time.timestamp(), "until": until.timestamp()}
        return simulate(
            STUDENT_COUNT, SEED, syllabus, effects, school_count=SCHOOL_COUNT, **period_options
        )

    store_cohort(course, simulate_until(PLANTED_EFFECTS, start_time + WEEK))
    experiment = _create_randomized_experiment(course, start_time)
    report_progress(1, STEP_COUNT)

    treated_participants = experiment.participants.filter(arm=Policy.ADAPTIVE)
    treated_ids = set(treated_participants.values_list("enrolment__external_id", flat=True))
    treatment = Treatment(treated_ids, practice=1.6, exam=0.3)
    treated_cohort = simulate_until(replace(PLANTED_EFFECTS, treatment=treatment), now)
    store_cohort(course, treated_cohort, after=(start_time + WEEK).timestamp())
    programs.assign_programs(course, read_example_course(), SEED)
    report_progress(2, STEP_COUNT)

    hint_usage.simulate_hint_usage(course, experiment, now, SEED)
    experiments.advance_experiment(experiment, now)
    report_progress(3, STEP_COUNT)

    for report_time in _get_weekly_report_times(course, start_time + EXAM_OFFSET, now):
        generate_report(course, report_time, weekly=True)
    report_progress(4, STEP_COUNT)

    run_mining(course)
    _create_demo_accounts(course, password)
    report_progress(STEP_COUNT, STEP_COUNT)
    return course


def _load_dated_example_course(start_time: datetime) -> Course:
    """Load the example course with no closing dates, so demo users can earn marks in any week."""
    opening_times = [start_time + week * WEEK for week in range(5)]
    weeks = tuple(
        WeekDates(week_number, opens=opens_at, exam_opens=opens_at + EXAM_OFFSET)
        for week_number, opens_at in enumerate(opening_times, 1)
    )
    definition = read_example_course()
    # Keep only the first topic, so that the planted exam gap is attributable to one topic.
    questions = tuple(
        replace(question, topics=question.topics[:1])
        if question.exam and question.topics[0] == PLANTED_EFFECTS.exam_gap_topic
        else question
        for question in definition.questions
    )
    return load_course(replace(definition, weeks=weeks, questions=questions)).course


def _create_randomized_experiment(course: Course, start_time: datetime) -> Experiment:
    plan = Plan(
        name="Adaptive hints against none",
        arms=(Policy.NONE, Policy.ADAPTIVE),
        unit=UnitKind.SCHOOL,
        outcome=Measure.PRACTICE,
        consent=Consent.OPT_OUT,
        starts_at=start_time,
        run_in_days=WEEK.days,
        ends_at=start_time + 4 * WEEK,
    )
    experiment = experiments.save_plan(course, plan, start_time)
    experiments.start_experiment(experiment, start_time, seed=SEED)
    experiments.advance_experiment(experiment, experiment.run_in_ends_at)
    return experiment


def _get_weekly_report_times(
    course: Course, start_time: datetime, end_time: datetime
) -> list[datetime]:
    candidate_dates = (
        start_time.date() + timedelta(days=day) for day in range((end_time - start_time).days + 2)
    )
    report_times = (
        datetime.combine(day, time(6), course.zone) for day in candidate_dates if day.weekday() == 0
    )
    return [
        report_time
        for report_time in report_times
        if start_time + timedelta(days=1) < report_time < end_time
    ]


def _create_demo_accounts(course: Course, password: str) -> None:
    enrol_user(
        course, create_user("teacher", "Demo teacher", password, is_admin=True), Role.TEACHER
    )
    classroom = Classroom.objects.create(course=course, name="Visitors")
    enrol_user(course, create_user("student", "Demo student", password), classroom=classroom)
    unpassed_progress = Progress.objects.filter(
        question__course=course, question__exam=False, passed=False
    )
    progress_row = (
        unpassed_progress.filter(failures__gte=4).order_by("-last_at").values("enrolment_id")[0]
    )
    user = create_user("stuck", "Stuck student", password)
    Enrolment.objects.filter(pk=progress_row["enrolment_id"]).update(user=user, name=user.name)
    programs.judge_programs(course, progress_row["enrolment_id"])
