from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header

from challenge.courses.models import Enrolment
from challenge.courses.queries.catalogue import get_catalogue
from challenge.courses.queries.deadlines import get_effective_extensions
from challenge.privacy.queries.export import export_student_json
from challenge.submissions.queries.student_results import (
    get_hints_before_submitting,
    get_mark_overrides,
    get_submission_history,
)
from challenge.submissions.queries.submissions import get_progress_by_question
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import teacher_required
from challenge.web.staff.classroom.filters import get_student_or_404, parse_id_parameter
from challenge.web.staff.classroom.heat_map import build_heat_map
from mining.marks import FULL_MARK

SUBMISSION_PAGE_SIZE = 15


@teacher_required
def show_student(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    student, now = get_student_or_404(teacher, pk), timezone.now()
    questions_by_id = get_catalogue(teacher.course).by_id
    progress_by_question_id = get_progress_by_question(student)
    progress_rows = [
        (question, progress_by_question_id.get(question.id))
        for question in get_catalogue(teacher.course).active_questions
        if question.id in progress_by_question_id or question.is_released(now)
    ]
    selected_question = questions_by_id.get(parse_id_parameter(request, "question") or 0)
    page = get_requested_page(
        request, get_submission_history(student, selected_question), SUBMISSION_PAGE_SIZE
    )
    preemptive_hints = get_hints_before_submitting(student, selected_question)
    heat_map = build_heat_map(teacher.course, [student], now)
    overrides = get_mark_overrides(student)
    history_rows = [
        (submission, questions_by_id[submission.question_id], submission.verdict)
        for submission in page
    ]
    listed_questions = (
        [selected_question] if selected_question else [question for _, question, _ in history_rows]
    )
    context = {
        "student": student,
        "progress_rows": progress_rows,
        "attempted_count": sum(bool(row and row.submissions) for _, row in progress_rows),
        "passed_count": sum(bool(row and row.passed) for _, row in progress_rows),
        "total_marks": sum(row.mark or 0 for _, row in progress_rows if row),
        "max_marks": FULL_MARK * len(progress_rows),
        "topics": list(zip(heat_map.topics, heat_map.rows[0][1], strict=True)),
        "selected_question": selected_question,
        "latest_question": next(
            (question for question in listed_questions if not (question.exam or question.retired)),
            None,
        ),
        "page": page,
        "history": history_rows,
        "preemptive_hints": [
            (hint, questions_by_id[hint.question_id]) for hint in preemptive_hints
        ],
        "overrides": [(override, questions_by_id[override.question_id]) for override in overrides],
        "extensions": get_effective_extensions(student).values(),
    }
    return render(request, "staff/classroom/student.html", context)


@teacher_required
def export_student(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    file_name = f"{teacher.course.slug}-student-{pk}.json"
    return HttpResponse(
        export_student_json(get_student_or_404(teacher, pk)),
        content_type="application/json",
        headers={"Content-Disposition": content_disposition_header(True, file_name)},
    )
