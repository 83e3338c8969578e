"""A three-week course with 12 schools, and helpers that run an experiment in it."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from challenge.accounts.models import School
from challenge.courses.models import Enrolment, Week
from challenge.experiments import actions
from challenge.experiments.plans import build_published_plan
from challenge.submissions.models import HintDecision, HintStatus, Origin, Status, Submission
from tests.fixtures import create_question

DAY = timedelta(days=1)


class ExperimentScenario:
    def __init__(self, course, school_count=12, students_per_school=4):
        self.course = course
        self.start_time = timezone.now().replace(second=0, microsecond=0)
        for week in (1, 2, 3):
            opens = self.start_time.astimezone(course.zone) + 7 * DAY * (week - 1)
            Week.objects.create(course=course, number=week, opens=opens, exam_opens=opens + 5 * DAY)
        self.run_in_question = create_question(course, "run-in", week=1)
        self.week_two_question = create_question(course, "second", week=2)
        self.week_three_question = create_question(course, "third", week=3)
        self.exam_question = create_question(course, "exam", week=3, exam=True)
        schools = School.objects.bulk_create(
            School(name=f"School {index}") for index in range(school_count)
        )
        self.students = Enrolment.objects.bulk_create(
            Enrolment(
                course=course, external_id=f"learner-{index}", school=schools[index % school_count]
            )
            for index in range(school_count * students_per_school)
        )
        for index, student in enumerate(self.students):
            self.create_submissions(
                student, self.run_in_question, 1, [False] * (index % 7) + [index % 5 > 0]
            )

    def get_time(self, day_offset):
        return self.start_time + DAY * day_offset

    def create_submissions(self, student, question, day, pass_flags, **fields):
        Submission.objects.bulk_create(
            Submission(
                course=self.course,
                enrolment=student,
                question_id=question.id,
                submitted_at=self.get_time(day),
                origin=Origin.MARKED,
                status=Status.QUEUED if passed is None else Status.JUDGED,
                **{"passed": passed, "score": passed} | fields,
            )
            for passed in pass_flags
        )

    def create_hint(self, student, policy, arm, status=HintStatus.SHOWN, day=9, **fields):
        return HintDecision.objects.create(
            enrolment=student,
            question_id=self.week_two_question.id,
            key=f"{policy} {status} {day}",
            policy=policy,
            arm=arm,
            status=status,
            created_at=self.get_time(day),
            shown_at=self.get_time(day) if status == HintStatus.SHOWN else None,
            **fields,
        )

    def create_draft(self, **overrides):
        plan = replace(
            build_published_plan(self.course, self.start_time),
            **{"ends_at": self.get_time(21)} | overrides,
        )
        return actions.save_plan(self.course, plan, self.start_time)

    def start_experiment(self, **overrides):
        experiment = self.create_draft(**overrides)
        actions.start_experiment(experiment, self.start_time, seed=1)
        return experiment

    def randomize_experiment(self, **overrides):
        experiment = self.start_experiment(**overrides)
        actions.advance_experiment(experiment, experiment.run_in_ends_at)
        return experiment

    def get_arm_students(self, experiment, arm):
        filters = {"participations__experiment": experiment, "participations__arm": arm}
        return list(Enrolment.objects.filter(**filters).order_by("id"))

    def simulate_treatment_effect(self, experiment):
        """Store submissions for `experiment`: the classic arm passes two questions, the control 0
        or 1.
        """
        for index, student in enumerate(self.get_arm_students(experiment, "classic")):
            self.create_submissions(
                student, self.week_two_question, 9, [False] * (index % 2 * 5) + [True]
            )
            self.create_submissions(student, self.week_three_question, 16, [True])
            self.create_submissions(student, self.exam_question, 20, [False], score=index % 3 / 4)
            self.create_hint(
                student, "classic", "classic", followed=index % 2, helpful=index % 3 > 0
            )
        for index, student in enumerate(self.get_arm_students(experiment, "none")):
            self.create_submissions(student, self.week_two_question, 9, [index % 2 == 0])
            self.create_submissions(student, self.exam_question, 20, [False], score=index % 3 / 4)
            self.create_hint(student, "adaptive", "none", HintStatus.WITHHELD)

    def finish_experiment(self):
        experiment = self.randomize_experiment()
        self.simulate_treatment_effect(experiment)
        actions.advance_experiment(experiment, experiment.ends_at)
        return experiment
