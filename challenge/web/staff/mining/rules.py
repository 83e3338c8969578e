"""Views to list, reject and restore association rules."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from challenge.courses.models import Course, Enrolment
from challenge.courses.queries.catalogue import get_catalogue
from challenge.nightly import actions, descriptions, queries
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import manager_required, teacher_required
from challenge.web.user_errors import add_errors_to_messages
from mining.classic.findings import Rule, parse_rule_key

PAGE_SIZE = 25
LIST_LABELS = {
    "tags": "From questions' topics",
    "code": "From students' code",
    "rejected": "Rejected",
}


@dataclass(frozen=True)
class RuleRow:
    key: str
    sentence: str
    rule: Rule | None


@teacher_required
@require_safe
def list_rules(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    findings = queries.get_current_snapshot(teacher.course).findings
    rules_by_list: dict[str, dict[str, Rule | None]] = {
        "tags": {rule.key: rule for rule in findings.rules},
        "code": {rule.key: rule for rule in findings.diagnosed_rules},
        "rejected": dict.fromkeys(queries.get_rejected_rule_keys(teacher.course)),
    }
    selected_list_name = request.GET["list"] if request.GET.get("list") in rules_by_list else "tags"
    topic_slug = request.GET.get("topic", "")
    topics_by_key = {key: parse_rule_key(key) for key in rules_by_list[selected_list_name]}
    rule_keys = [
        key for key, topics in topics_by_key.items() if not topic_slug or topic_slug in topics
    ]
    page = get_requested_page(request, rule_keys, PAGE_SIZE)
    topic_slugs = {topic_slug}.union(*topics_by_key.values())
    context = {
        "lists": [(name, label, len(rules_by_list[name])) for name, label in LIST_LABELS.items()],
        "selected_list": selected_list_name,
        "topic": topic_slug,
        "topics": [
            course_topic
            for course_topic in get_catalogue(teacher.course).topics.values()
            if course_topic.slug in topic_slugs
        ],
        "page": page,
        "rows": [
            RuleRow(
                key, describe_rule_key(teacher.course, key), rules_by_list[selected_list_name][key]
            )
            for key in page
        ],
    }
    return render(request, "staff/mining/rules.html", context)


@manager_required
@require_POST
def reject_rule(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    key = request.POST.get("key", "")
    with add_errors_to_messages(request):
        actions.reject_rule(teacher.course, key)
        messages.success(
            request,
            f"Rejected, and out of hints from now: {describe_rule_key(teacher.course, key)}",
        )
    return _redirect_to_list(request, teacher)


@manager_required
@require_POST
def restore_rule(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    with add_errors_to_messages(request):
        actions.restore_rule(teacher.course, request.POST.get("key", ""))
        messages.success(request, "Restored. Hints will use the rule whenever mining finds it.")
    return _redirect_to_list(request, teacher)


def describe_rule_key(course: Course, key: str) -> str:
    topics = get_catalogue(course).topics
    *antecedents, consequent = (
        topics[slug].name.lower() if slug in topics else slug for slug in parse_rule_key(key)
    )
    return descriptions.describe_rule(antecedents, consequent)


def _redirect_to_list(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    query_parameters = {
        name: request.GET[name] for name in ("list", "topic", "page") if name in request.GET
    }
    return redirect(
        f"{reverse('staff:mining_rules', args=[teacher.course.slug])}?{urlencode(query_parameters)}"
    )
