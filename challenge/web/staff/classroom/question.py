from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from challenge.courses.models import Enrolment
from challenge.courses.queries.catalogue import get_catalogue
from challenge.nightly.queries import get_current_snapshot
from challenge.submissions.queries.question_results import (
    AttemptBucket,
    compute_hint_usage,
    compute_question_statistics,
    list_common_mistakes,
)
from challenge.web.permissions import teacher_required
from challenge.web.staff.classroom.filters import get_filter_context, parse_student_filter

OUTCOME_COLORS = {"Passed": "#2e9e5b", "Still trying": "#e9b949", "Gave up": "#b0231c"}


@teacher_required
def show_question_results(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    question = get_catalogue(teacher.course).by_id.get(pk)
    if question is None:
        raise Http404
    student_filter = parse_student_filter(request, teacher)
    results = compute_question_statistics(student_filter, question, timezone.now())
    context = get_filter_context(student_filter) | {
        "question": question,
        "results": results,
        "chart": _build_chart(results.attempt_buckets),
        "mined_difficulty": get_current_snapshot(teacher.course).findings.difficulty.get(
            question.slug
        ),
        "mistakes": list_common_mistakes(student_filter, question),
        "hints": compute_hint_usage(student_filter, question),
    }
    return render(request, "staff/classroom/question.html", context)


def _build_chart(buckets: list[AttemptBucket]) -> dict[str, Any]:
    bars = [
        {"attempts": bucket.attempt_label, "outcome": outcome, "students": student_count}
        for bucket in buckets
        for outcome, student_count in zip(
            OUTCOME_COLORS, (bucket.passed, bucket.in_progress, bucket.gave_up), strict=True
        )
    ]
    max_student_count = max(
        (bucket.passed + bucket.in_progress + bucket.gave_up for bucket in buckets), default=0
    )
    return {
        "height": 260,
        "marginLeft": 55,
        "marginBottom": 40,
        "x": {
            "label": "Submissions",
            "type": "band",
            "domain": [bucket.attempt_label for bucket in buckets],
        },
        "y": {
            "label": "Students",
            "grid": True,
            "ticks": min(max_student_count, 5),
            "tickFormat": ",d",
        },
        "color": {
            "domain": list(OUTCOME_COLORS),
            "range": list(OUTCOME_COLORS.values()),
            "legend": True,
        },
        "marks": [
            {"mark": "barY", "data": bars, "x": "attempts", "y": "students", "fill": "outcome"}
        ],
    }
