from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from challenge.courses.models import Enrolment
from challenge.gradebook import actions, exports, presentation, queries
from challenge.gradebook.metadata import load_report_metadata
from challenge.gradebook.models import Mention, Report
from challenge.gradebook.queries.reports import (
    count_mentions,
    get_latest_report,
    get_mention_rows,
    get_report,
)
from challenge.web.downloads import create_csv_response
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import manager_required, teacher_required
from mining.discrepancy.results import GROUP_NAMES

CATEGORY_TITLES: dict[str, str] = {Mention.TALK_TO: "Students to talk to"}
CATEGORY_TITLES.update(GROUP_NAMES.items())
DETAILED_TOPIC_COUNT = 3
MAX_LISTED_STUDENTS = 15


@teacher_required
def show_latest_report(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    if report := get_latest_report(teacher.course):
        return _render_report(request, teacher, report)
    return render(request, "staff/gradebook/no_report.html")


@teacher_required
def show_report(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    if (report := get_report(teacher.course, pk)) is None:
        raise Http404
    is_finished = report.status in (Report.Status.READY, Report.Status.FAILED)
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh() if is_finished else HttpResponse(status=204)
    if report.status == Report.Status.READY:
        return _render_report(request, teacher, report)
    return render(
        request, "staff/gradebook/waiting.html", {"report": report, "failed": is_finished}
    )


@manager_required
@require_POST
def request_report(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    return redirect("staff:report", teacher.course.slug, actions.request_report(teacher.course).pk)


@teacher_required
def list_reports(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    page = get_requested_page(request, queries.get_ready_reports(teacher.course))
    return render(request, "staff/gradebook/past.html", {"page": page})


@teacher_required
def show_topic(request: HttpRequest, teacher: Enrolment, pk: int, index: int) -> HttpResponse:
    report = _get_ready_report_or_404(teacher, pk)
    metadata = load_report_metadata(report)
    topics = presentation.rank_topics(report.statistics, metadata)
    topic = next((candidate for candidate in topics if candidate.index == index), None)
    if topic is None:
        raise Http404
    context = {"report": report, "topic": topic, "compared_with": metadata.compared_with}
    return render(request, "staff/gradebook/topic.html", context)


@teacher_required
def list_students(request: HttpRequest, teacher: Enrolment, pk: int, category: str) -> HttpResponse:
    if category not in CATEGORY_TITLES:
        raise Http404
    report = _get_ready_report_or_404(teacher, pk)
    page = get_requested_page(request, queries.get_visible_mentions(teacher, report, category))
    context = {
        "report": report,
        "title": CATEGORY_TITLES[category],
        "is_talk_to": category == Mention.TALK_TO,
        "page": page,
        "mentions": [_serialize_mention(mention) for mention in page],
    }
    return render(request, "staff/gradebook/students.html", context)


@teacher_required
def download_csv(
    request: HttpRequest, teacher: Enrolment, pk: int, table: str
) -> StreamingHttpResponse:
    report = _get_ready_report_or_404(teacher, pk)
    match table:
        case "topics":
            lines = exports.export_topics_csv(report)
        case "practice":
            lines = exports.export_practice_csv(report)
        case "students":
            lines = exports.export_students_csv(get_mention_rows(teacher, report))
        case _:
            raise Http404
    file_name = f"{teacher.course.slug}-{timezone.localdate(report.as_of)}-{table}.csv"
    return create_csv_response(file_name, lines)


def _get_ready_report_or_404(teacher: Enrolment, pk: int) -> Report:
    report = get_report(teacher.course, pk)
    if report is None or report.status != Report.Status.READY:
        raise Http404
    return report


def _serialize_mention(mention: Mention) -> dict[str, Any]:
    return {**mention.figures, "student": mention.enrolment, "enrolment_id": mention.enrolment_id}


def _render_report(request: HttpRequest, teacher: Enrolment, report: Report) -> HttpResponse:
    base_context = presentation.build_report_context(
        report.statistics, load_report_metadata(report)
    )
    follow_up_mentions = queries.get_visible_mentions(teacher, report, Mention.TALK_TO)[
        :MAX_LISTED_STUDENTS
    ]
    mention_counts = count_mentions(teacher, report)
    page_context = {
        "report": report,
        "finding": report.finding,
        "page": (page := get_requested_page(request, base_context["topics"])),
        "topics": page,
        "detailed_topics": base_context["topics"][:DETAILED_TOPIC_COUNT],
        "talk_to": [_serialize_mention(mention) for mention in follow_up_mentions],
        "talk_to_count": mention_counts.get(Mention.TALK_TO, 0),
        "groups": [
            (group, name, mention_counts.get(group, 0)) for group, name in GROUP_NAMES.items()
        ],
    }
    return render(request, "staff/gradebook/report.html", base_context | page_context)
