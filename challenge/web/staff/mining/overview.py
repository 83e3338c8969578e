"""Views for a course's mining findings and runs."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from challenge.common.exceptions import UserError
from challenge.courses.models import Enrolment
from challenge.nightly import actions, descriptions, queries
from challenge.nightly.actions import scheduling
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import manager_required, teacher_required
from challenge.web.staff.mining import groups, rules
from challenge.web.user_errors import add_errors_to_messages

PAGE_SIZE = 30
MAX_LISTED_RULES = 3


@teacher_required
@require_safe
def show_overview(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    snapshot = queries.get_current_snapshot(teacher.course)
    mined_rules = (*snapshot.findings.diagnosed_rules, *snapshot.findings.rules)
    rule_keys = list(dict.fromkeys(rule.key for rule in mined_rules))
    context = {
        "snapshot": snapshot,
        "rules": [
            rules.describe_rule_key(teacher.course, key) for key in rule_keys[:MAX_LISTED_RULES]
        ],
        "pending_run": queries.get_pending_run(teacher.course),
        "latest_run": queries.get_mining_runs(teacher.course).first(),
        "nightly_hour": scheduling.NIGHTLY_HOUR,
        "give_up_description": descriptions.describe_give_up_point(snapshot.findings.give_up_point),
        "ability_chart": groups.build_ability_chart(teacher, snapshot),
        "difficulty_chart": groups.build_difficulty_chart(teacher.course, snapshot),
        "similar_groups": groups.group_similar_questions(teacher.course, snapshot),
        "topics_without_notes": queries.get_topics_without_notes(teacher.course),
        "source_course_title": queries.get_source_course_title(teacher.course),
        "source_courses": queries.get_other_taught_courses(teacher)
        if teacher.manages_course
        else (),
    }
    return render(request, "staff/mining/overview.html", context)


@teacher_required
@require_safe
def list_runs(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    page = get_requested_page(request, queries.get_mining_runs(teacher.course), PAGE_SIZE)
    return render(request, "staff/mining/runs.html", {"page": page})


@teacher_required
@require_safe
def show_progress(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    if pending_run := queries.get_pending_run(teacher.course):
        return render(request, "staff/mining/progress.html", {"pending_run": pending_run})
    return HttpResponseClientRefresh()


@manager_required
@require_POST
def request_run(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    scheduling.request_mining_run(teacher.course)
    return redirect("staff:mining", teacher.course.slug)


@manager_required
@require_POST
def inherit_findings(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    with add_errors_to_messages(request):
        source_slug = request.POST.get("earlier")
        source_course = next(
            (
                course
                for course in queries.get_other_taught_courses(teacher)
                if course.slug == source_slug
            ),
            None,
        )
        if source_course is None:
            raise UserError("Choose one of the other courses that you teach.")
        actions.inherit_findings(teacher.course, source_course)
        messages.success(request, f"Copied the rules and give-up point of {source_course.title}.")
    return redirect("staff:mining", teacher.course.slug)
