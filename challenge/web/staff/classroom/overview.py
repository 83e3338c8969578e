from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone

from challenge.courses.models import Enrolment
from challenge.courses.permissions import get_visible_classrooms
from challenge.courses.queries.catalogue import get_catalogue
from challenge.courses.queries.student_filter import StudentFilter
from challenge.submissions.queries import class_results
from challenge.submissions.queries.class_results import PassRate
from challenge.tables import generate_csv_lines
from challenge.web.downloads import create_csv_response
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import teacher_required
from challenge.web.staff.classroom.filters import get_filter_context, parse_student_filter
from challenge.web.staff.classroom.heat_map import build_heat_map

STUDENT_PAGE_SIZE = 35
MAX_STUCK_ROWS = 8
MAX_UNCACHED_STUDENTS = 5000
PASS_RATE_TTL_SECONDS = 300
STUCK_CRITERIA = {
    "failures": class_results.MIN_STRUGGLING_FAILURES,
    "days": class_results.RECENT_ACTIVITY_WINDOW.days,
}


@teacher_required
def show_class(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    student_filter, now = parse_student_filter(request, teacher), timezone.now()
    page = get_requested_page(request, student_filter.students, STUDENT_PAGE_SIZE)
    questions = get_catalogue(teacher.course).active_questions
    if not questions or not (page.paginator.count or student_filter.is_filtered):
        checklist_context = {
            "has_questions": bool(questions),
            "has_classes": get_visible_classrooms(teacher).exists(),
            "has_students": page.paginator.count > 0,
        }
        return render(request, "staff/classroom/getting_started.html", checklist_context)
    struggling_rows = class_results.filter_struggling_progress(student_filter, now)
    is_large_course = (
        student_filter.is_whole_course and page.paginator.count > MAX_UNCACHED_STUDENTS
    )
    get_pass_rates = _get_cached_pass_rates if is_large_course else class_results.compute_pass_rates
    context = get_filter_context(student_filter) | {
        "page": page,
        "stuck_criteria": STUCK_CRITERIA,
        "stuck_student_count": class_results.count_students(struggling_rows),
        "stuck_rows": class_results.attach_latest_diagnoses(
            teacher.course, struggling_rows[:MAX_STUCK_ROWS]
        ),
        "heat_map": build_heat_map(teacher.course, list(page), now),
        "pass_rates": get_pass_rates(student_filter),
        "are_rates_cached": is_large_course,
    }
    return render(request, "staff/classroom/class.html", context)


@teacher_required
def list_struggling_students(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    student_filter = parse_student_filter(request, teacher)
    struggling_rows = class_results.filter_struggling_progress(student_filter, timezone.now())
    page = get_requested_page(request, struggling_rows)
    page_rows = struggling_rows[max(page.start_index() - 1, 0) : page.end_index()]
    context = get_filter_context(student_filter) | {
        "page": page,
        "stuck_criteria": STUCK_CRITERIA,
        "stuck_rows": class_results.attach_latest_diagnoses(teacher.course, page_rows),
    }
    return render(request, "staff/classroom/stuck.html", context)


@teacher_required
def download_marks(request: HttpRequest, teacher: Enrolment) -> StreamingHttpResponse:
    lines = generate_csv_lines(
        *class_results.build_marks_table(parse_student_filter(request, teacher))
    )
    file_name = (
        f"{teacher.course.slug}-{'simulated-' if teacher.course.is_simulated else ''}marks.csv"
    )
    return create_csv_response(file_name, lines)


def _get_cached_pass_rates(student_filter: StudentFilter) -> list[PassRate] | None:
    cache_key = f"pass-rates:{student_filter.teacher.course.version}"
    return cache.get_or_set(
        cache_key, lambda: class_results.compute_pass_rates(student_filter), PASS_RATE_TTL_SECONDS
    )
