"""Request every page of a simulated site. Import this module only after `django.setup()`."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import Any

import msgspec
from django.db import connection, transaction
from django.db.models import Count
from django.db.models.functions import Now
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLPattern, URLResolver, get_resolver, reverse
from django.utils import timezone

from benchmarks import staff_operations
from benchmarks.measurement import measure_median_seconds
from benchmarks.sites import COURSE_SLUG, create_signed_in_client
from challenge.accounts.actions import create_user
from challenge.api.urls import v1_patterns
from challenge.common.bulk import insert_rows
from challenge.courses.actions import enrol_user
from challenge.courses.models import Course, Enrolment, Role
from challenge.courses.queries import get_course_by_slug, get_students
from challenge.experiments import actions as experiments
from challenge.experiments.plans import build_published_plan
from challenge.gradebook.actions import record_scores
from challenge.submissions.models import HintDecision, HintStatus, Progress
from challenge.tokens.actions import create_token
from hints.hint import Hint

EXCLUDED_ROUTES = {
    # These stream the entire course. The `bulk` benchmark measures the marks export.
    *("staff:marks", "staff:export_experiment"),
    # These have side effects or require a short-lived token or object.
    *("first_account", "staff:accept_invitation", "staff:upload", "student:follow_hint"),
    *("student:run_result", "student:rate_hint", "staff:revoke_token", "api:not_found"),
    # Simulated questions have no sample cases to download.
    *("student:sample_input", "student:sample_answer"),
}


@dataclass(frozen=True)
class PageTiming:
    queries: int
    seconds: float
    first_seconds: float
    """The duration of the first request, with a cold cache."""


def crawl_pages() -> dict[str, PageTiming]:
    course = get_course_by_slug(COURSE_SLUG)
    if not course.reports.exists():
        _populate_course(course)
    timings = {}
    for name, client, url in _generate_requests(course):
        start_time = time.perf_counter()
        status_code = client.get(url).status_code
        first_request_seconds = time.perf_counter() - start_time
        if status_code == HTTPStatus.METHOD_NOT_ALLOWED or (
            name.endswith("(one school)")
            and status_code in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
        ):
            continue
        assert status_code < HTTPStatus.BAD_REQUEST, f"{url} returned status {status_code}"
        with CaptureQueriesContext(connection) as queries:
            client.get(url)
        timings[name] = PageTiming(
            len(queries), measure_median_seconds(partial(client.get, url), 3), first_request_seconds
        )
    return timings


def _populate_course(course: Course) -> None:
    """Create hints, struggling students, a report and experiments in `course`."""
    failing_progress = Progress.objects.filter(failures__gte=2, question__exam=False)
    hint_fields = {
        "key": "",
        "kind": "post-failure",
        "policy": "adaptive",
        "arm": "",
        "status": HintStatus.SHOWN.value,
        "unasked": True,
        "rung": 1,
        "followed": False,
        "created_at": connection.ops.adapt_datetimefield_value(staff_operations.END),
        "reasons": "[]",
        "content": json.dumps(msgspec.to_builtins(Hint("post-failure", ()))),
    }
    with transaction.atomic():
        rows = [
            (*foreign_keys, *hint_fields.values())
            for foreign_keys in failing_progress.values_list("enrolment", "question")
        ]
        insert_rows(HintDecision, ["enrolment_id", "question_id", *hint_fields], rows)
        failing_progress.filter(passed=False, question__week__gte=4).update(last_at=Now())
    score_fields = {
        "assessment": "Lab",
        "kind": "formative",
        "topics": "types",
        "score": 1,
        "max": 2,
    }
    record_scores(
        course, [score_fields | {"student": _find_most_active_student(course).external_id}]
    )
    staff_operations.randomize_experiment()
    staff_operations.finish_experiment()
    experiments.save_plan(course, build_published_plan(course, timezone.now()), timezone.now())
    school = _find_most_active_student(course).school
    staff_operations.get_or_create_teacher()
    enrol_user(course, create_user("colleague", "Colleague", None), Role.TEACHER, school=school)
    course.note_pages.create(slug="basics", source="# Basics")
    course.topics.create(slug="turtles", position=0)
    staff_operations.generate_weekly_report()


def _find_most_active_student(course: Course) -> Enrolment:
    """Return the student with the most submissions among the first 30 failing progress rows."""
    failing_progress = Progress.objects.filter(passed=False, question__exam=False, failures__gte=2)
    candidates = course.enrolments.filter(
        pk__in=failing_progress.order_by("pk").values("enrolment")[:30]
    )
    return candidates.annotate(count=Count("submissions")).order_by("-count", "pk")[0]


def _generate_requests(course: Course) -> Iterator[tuple[str, Client, str]]:
    student = _find_most_active_student(course)
    submission = student.submissions.filter(
        question__in=student.progress.filter(passed=False, question__exam=False).values("question")
    ).latest("pk")
    question, report = submission.question, course.reports.get()
    finished_experiment, draft_experiment = course.experiments.order_by("pk")
    first_question = course.questions.filter(exam=False).order_by("week", "pk")[0]
    # Maps each route parameter to its values. The first key contained in the route applies.
    values_by_parameter: dict[str, dict[str, Any]] = {
        "course": {"": COURSE_SLUG},
        "slug": {"-/notes/": "basics", "-/topics/": "turtles", "": question.slug},
        "page": {"": "basics"},
        "submission_id": {"": submission.pk},
        "experiment_id": {"edit/": draft_experiment.pk, "": finished_experiment.pk},
        "pk": {
            "students/<int:pk>": student.pk,
            "questions/": first_question.pk,
            "classes/": student.classroom_id,
            "": report.pk,
        },
        "duplicate_pk": {"": get_students(course).exclude(pk=student.pk).earliest("pk").pk},
        "question_id": {"": question.pk},
        "index": {"": 0},
        "category": {"": "talk-to"},
        "table": {"": "topics"},
        "id": {
            "topics/": "types",
            "notes/": None,
            "questions/": question.slug,
            "students/": student.external_id,
            "submissions/": submission.pk,
            "runs/": course.mining_runs.latest("pk").pk,
            "experiments/": finished_experiment.pk,
            "": report.pk,
        },
    }

    def build_url(route: str) -> str | None:
        url = f"/{route}"
        for segment in route.split("/"):
            if segment.startswith("<"):
                placeholder = segment[: segment.index(">") + 1]
                values_by_fragment = values_by_parameter[placeholder[1:-1].split(":")[-1]]
                value = next(
                    value for fragment, value in values_by_fragment.items() if fragment in route
                )
                if value is None:
                    return None
                url = url.replace(placeholder, str(value))
        return url

    student_client = create_signed_in_client(student)
    manager_client = create_signed_in_client(staff_operations.get_or_create_teacher())
    school_teacher_client = create_signed_in_client(course.enrolments.get(external_id="colleague"))
    for name, route in _iterate_routes(get_resolver().url_patterns):
        if name not in EXCLUDED_ROUTES and (url := build_url(route)):
            yield name, student_client if name.startswith("student:") else manager_client, url
            if name.startswith("staff:"):
                yield f"{name} (one school)", school_teacher_client, url
    for name, query_string in [
        ("staff:class", "page=100000"),
        ("staff:class", f"q={student.external_id}"),
        ("staff:class", f"classroom={student.classroom_id}"),
        ("staff:students", "page=100000"),
        ("staff:students", f"q={student.external_id}"),
        ("staff:hint_preview", f"student={student.external_id}&question={question.slug}"),
    ]:
        yield (
            f"{name}?{query_string.split('=')[0]}",
            manager_client,
            f"{reverse(name, args=[COURSE_SLUG])}?{query_string}",
        )
    yield (
        "staff:experiment (draft)",
        manager_client,
        reverse("staff:experiment", args=[COURSE_SLUG, draft_experiment.pk]),
    )

    headers = {"Authorization": f"Bearer {create_token(course, 'Benchmark')}"}
    api_client = Client(SERVER_NAME="localhost", headers=headers)
    for route in (pattern.pattern for pattern in v1_patterns):
        if url := build_url(f"api/v1/{route}"):
            yield f"api/v1/{route}", api_client, url


def _iterate_routes(
    patterns: list[Any], prefix: str = "", namespace: str = ""
) -> Iterator[tuple[str, str]]:
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            child_namespace = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from _iterate_routes(pattern.url_patterns, route, child_namespace)
        elif isinstance(pattern, URLPattern) and pattern.name:
            yield namespace + pattern.name, route
