"""Injects faults into a running site under submission load, and collects the results.

It runs in a separate process with production settings, because it restarts the database.
"""

import itertools
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import timedelta

import psutil
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from challenge.cli.management.commands.serve import THREAD_COUNTS
from challenge.common.exceptions import UserError
from challenge.courses.models import Course, Policy
from challenge.jobs import Queue
from challenge.jobs.models import JobStatus
from challenge.nightly.actions.scheduling import MINING_JOB, request_mining_run
from challenge.nightly.models import Snapshot, Trigger
from challenge.submissions.actions import submit_program
from challenge.submissions.actions.recording import MarkedSubmission, record_marked_submissions
from challenge.submissions.models import Origin, Progress, Status, Submission
from judge import Spec
from tests import services
from tests.fixtures import (
    DOUBLE_SOLUTION,
    DOUBLE_SPEC,
    DOUBLE_WRONG_PROGRAM,
    create_enrolment,
    create_question,
    create_signed_in_client,
)
from tests.nightly.sample_class import add_sample_class
from tests.operations.sites import Site, find_part_process, kill_processes
from tests.services import wait_until

STUDENT_COUNT, QUESTION_COUNT, CLIENT_COUNT = 199, 3, 4
SUBMISSIONS_PER_FAULT = 100
# Uses enough CPU time to move to the slow queue, but stays within the question's limit.
CPU_BOUND_SOLUTION = f"import time\nwhile time.process_time() < 0.15: pass\n{DOUBLE_SOLUTION}"
# Stays in the live queue, and occupies a worker thread long enough to be killed while judging.
SLEEPING_SOLUTION = f"import time\ntime.sleep(0.2)\n{DOUBLE_SOLUTION}"
# Each case starts a sandbox, and one case is sufficient.
SINGLE_CASE_SPEC = Spec(DOUBLE_SPEC.cases[:1])


def run_fault_injection(faults, database=None, broker=None):
    with ExitStack() as stack:
        injector = FaultInjector(stack, len(faults), database, broker)
        for fault in faults:
            injector.inject_fault(fault)
        return injector.collect_results()


class FaultInjector:
    def __init__(self, stack, fault_count, database, broker):
        self.stack, self.database, self.broker = stack, database, broker
        self.site = Site(settings.HOME, services.build_service_environment(database, broker))
        self.acknowledged_ids, self.first_verdicts, self.hints, self.killed_run_ids = {}, {}, [], []
        self.target_count, self.stop_event, self.program_counter = (
            0,
            threading.Event(),
            itertools.count(),
        )
        self._create_course(fault_count)

        # Start a second scheduler and a second live worker.
        self.second_server = self._start_server("beat", "live")
        self.server = self._start_server()
        wait_until(Snapshot.objects.exists)
        wait_until(self.course.reports.filter(status="ready").exists)
        pool = stack.enter_context(ThreadPoolExecutor(CLIENT_COUNT))
        self.client_futures = [pool.submit(self._submit_until_stopped) for _ in range(CLIENT_COUNT)]
        stack.callback(self.stop_event.set)

    def _start_server(self, *service_names):
        server = self.stack.enter_context(self.site.run_server(*service_names))
        # Kill the server to save time. Other tests cover graceful shutdown.
        self.stack.callback(kill_processes, server)
        return server

    @transaction.atomic
    def _create_course(self, fault_count):
        now = timezone.now()
        # Choose a time zone where it is noon, so no scheduled job becomes due during the test.
        self.course = Course.objects.create(
            slug="python", title="Python", timezone=f"Etc/GMT{now.hour - 12:+}"
        )
        Course.objects.update(policy=Policy.CLASSIC, created_at=now - timedelta(weeks=2))
        add_sample_class(self.course)
        questions = [
            create_question(self.course, f"q{index}", spec=SINGLE_CASE_SPEC)
            for index in range(QUESTION_COUNT)
        ]
        self.question = questions[0]
        self.students = [
            create_enrolment(self.course, f"s{index}") for index in range(STUDENT_COUNT)
        ]
        self.sessions = list(map(_create_session, self.students))
        self.struggling_students = [
            create_enrolment(self.course, f"stuck{index}") for index in range(fault_count)
        ]
        failures = [
            MarkedSubmission(student.pk, questions[0].id, False, now)
            for student in self.struggling_students
        ]
        record_marked_submissions(self.course, failures * 20)

    def _submit_until_stopped(self):
        while not self.stop_event.wait(0 if len(self.acknowledged_ids) < self.target_count else 1):
            index = next(self.program_counter)
            program = (
                CPU_BOUND_SOLUTION
                if index % 1000 == 50
                else DOUBLE_WRONG_PROGRAM
                if index % 5 < 2
                else DOUBLE_SOLUTION
            )
            code, path = f"{program}# {index}", f"/c/python/q/q{index % QUESTION_COUNT}/-/submit/"
            response = self.site.send_request(
                path, {"code": code}, session=self.sessions[index % STUDENT_COUNT]
            )
            if match := re.search(r"/submissions/(\d+)/", response.text):
                self.acknowledged_ids[code] = int(match[1])
            else:
                time.sleep(0.1)

    def inject_fault(self, fault):
        """Inject `fault` halfway through a burst of submissions. The load is low between bursts."""
        initial_count = len(self.acknowledged_ids)
        self.target_count = max(
            self.target_count + SUBMISSIONS_PER_FAULT, initial_count + SUBMISSIONS_PER_FAULT // 2
        )
        wait_until(lambda: len(self.acknowledged_ids) >= (initial_count + self.target_count) // 2)
        getattr(self, f"_crash_{fault}")()
        self._request_hint()
        wait_until(lambda: len(self.acknowledged_ids) >= self.target_count)
        judged_submissions = Submission.objects.filter(origin=Origin.SITE, status=Status.JUDGED)
        self.first_verdicts = (
            dict(judged_submissions.values_list("id", "heartbeat_at")) | self.first_verdicts
        )

    def _wait_for_process(self, service_name):
        return wait_until(lambda: find_part_process(self.server, service_name))

    def _wait_for_judging(self):
        """Wait until the judging count exceeds one worker's thread count, so both are busy."""
        recent_submissions = Submission.objects.filter(
            passed=None, is_slow=False, heartbeat_at__gt=timezone.now()
        )

        def are_both_workers_judging():
            if not recent_submissions.filter(code__startswith=SLEEPING_SOLUTION).exists():
                self._submit_sleeping_programs()
            return (
                recent_submissions.filter(status=Status.JUDGING).count() > THREAD_COUNTS[Queue.LIVE]
            )

        wait_until(are_both_workers_judging)

    @transaction.atomic
    def _submit_sleeping_programs(self):
        """Call `submit_program` directly with sleeping programs. HTTP clients may be too slow under
        load.
        """
        for index in itertools.islice(self.program_counter, 4 * THREAD_COUNTS[Queue.LIVE]):
            code = f"{SLEEPING_SOLUTION}# {index}"
            with suppress(UserError):  # The student may be at the pending limit.
                self.acknowledged_ids[code] = submit_program(
                    self.students[index % STUDENT_COUNT], self.question, code
                ).pk

    def _crash_worker(self):
        workers = [
            self._wait_for_process("live"),
            wait_until(lambda: find_part_process(self.second_server, "live")),
        ]
        self._wait_for_judging()
        kill_processes(min(workers, key=psutil.Process.create_time))

    def _crash_sandboxes(self):
        self._wait_for_judging()
        kill_processes(*wait_until(lambda: self._wait_for_process("live").children(recursive=True)))

    def _crash_web(self):
        web_process = self._wait_for_process("web")
        kill_processes(web_process, *web_process.children(recursive=True))

    def _crash_beat(self):
        kill_processes(self._wait_for_process("beat"))

    def _crash_supervisor(self):
        kill_processes(self.server)
        wait_until(lambda: self.site.send_request("/healthz").status == 0)
        self.server = self._start_server()

    def _crash_mining(self):
        while True:
            worker = self._wait_for_process("batch")
            # `request_mining_run` would return a queued retry, and retries are not retried.
            wait_until(lambda: not self.course.mining_runs.filter(status=JobStatus.QUEUED))
            run_queryset = self.course.mining_runs.filter(pk=request_mining_run(self.course).pk)
            wait_until(run_queryset.exclude(status=JobStatus.QUEUED).exists)
            kill_processes(worker)
            wait_until(lambda old_worker=worker: self._wait_for_process("batch") != old_worker)
            if run_queryset.get().status == JobStatus.RUNNING:
                self.killed_run_ids.append(run_queryset.get().pk)
                return

    def _crash_broker(self):
        if self.broker:
            self.broker.crash()
            time.sleep(0.5)
            self.broker.start()
        else:
            for message_path in settings.HOME.glob("broker/*/*.message"):
                message_path.unlink(missing_ok=True)

    def _crash_database(self):
        self.database.crash()
        connection.close()
        self.database.start()

    def _request_hint(self):
        student = self.struggling_students[len(self.hints)]
        path, session_key = "/c/python/q/q0/-/hint/", _create_session(student)
        initial_snapshot_id = Snapshot.objects.latest("mined_at").pk
        wait_until(lambda: "A hint" in self.site.send_request(path, session=session_key).text)
        final_snapshot_id = Snapshot.objects.latest("mined_at").pk
        self.hints.append(
            (student.hints.get().snapshot_id, {initial_snapshot_id, final_snapshot_id})
        )

    def _is_mining_retried(self):
        """Expire the leases of the killed runs, then return whether a retry has finished."""
        runs = self.course.mining_runs
        runs.filter(pk__in=self.killed_run_ids).update(
            heartbeat_at=timezone.now() - MINING_JOB.lease_timeout
        )
        time.sleep(1)
        return runs.filter(trigger=Trigger.RETRY, status=JobStatus.FINISHED).exists()

    def collect_results(self):
        self.stop_event.set()
        for future in self.client_futures:
            future.result()
        wait_until(self._is_mining_retried)
        submissions = Submission.objects.filter(origin=Origin.SITE)
        wait_until(
            lambda: not submissions.filter(status__in=[Status.QUEUED, Status.JUDGING]).exists()
        )
        runs = self.course.mining_runs
        retry_run = runs.filter(trigger=Trigger.RETRY, status=JobStatus.FINISHED).first()
        return {
            "acknowledged": self.acknowledged_ids,
            "submissions": list(submissions.order_by(*Submission.OLDEST_FIRST).values()),
            "correct_programs": set(
                submissions.filter(code__contains=DOUBLE_SOLUTION).values_list("code", flat=True)
            ),
            "first_verdicts": self.first_verdicts,
            "progress": list(
                Progress.objects.filter(enrolment__in=submissions.values("enrolment")).values()
            ),
            "hints": self.hints,
            "killed_runs": [runs.get(pk=pk).status for pk in self.killed_run_ids],
            "retry_published": Snapshot.objects.filter(mined_at__gte=retry_run.started_at).exists(),
            "nightly_runs": runs.filter(trigger=Trigger.NIGHTLY).count(),
            "reports": self.course.reports.count(),
            "log": self.site.log_path.read_text(),
        }


def _create_session(enrolment):
    return create_signed_in_client(enrolment).cookies["sessionid"].value
