from datetime import datetime, timedelta

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import reswap, retarget

from challenge.common.exceptions import UserError
from challenge.courses.models import Enrolment
from challenge.hinting import actions
from challenge.hinting.queries.hints import find_hint_decision, list_topic_progress
from challenge.hinting.queries.links import get_shown_hint
from challenge.idempotency.middleware import idempotency_exempt
from challenge.submissions.models import HintDecision
from challenge.submissions.queries.diagnoses import find_diagnosis, is_searching
from challenge.submissions.queries.submissions import find_source_line
from challenge.web.permissions import enrolment_required, get_accessible_question_or_404

MIN_POLL_DELAY = timedelta(seconds=2)
MAX_POLL_DELAY = timedelta(seconds=30)
POLL_TIMEOUT = timedelta(minutes=15)


@idempotency_exempt
@enrolment_required
def show_hint(request: HttpRequest, enrolment: Enrolment, slug: str) -> HttpResponse:
    """Render the current hint, or only the poll element if the client's `version` is current."""
    now = timezone.now()
    rung = {"1": 1, "2": 2, "3": 3}.get(request.POST.get("rung", ""), 0)
    decision = actions.resolve_current_hint(
        enrolment, get_accessible_question_or_404(enrolment, slug), now, rung=rung
    )
    if decision is None:
        return _retarget_hint_container(HttpResponse())
    version = f"{decision.pk}-{decision.rung}-{len(decision.replaced_content)}"
    context: dict[str, object] = {
        "decision": decision,
        "version": version,
        "poll_delay_ms": _get_poll_delay_ms(decision, now),
    }
    if request.GET.get("version") == version:
        return render(request, "student/parts/hint_poll.html", context)
    displayed_hint = context["hint"] = get_shown_hint(decision, enrolment.course, now)
    if displayed_hint.line and decision.submission_id:
        context["line_text"] = find_source_line(decision.submission_id, displayed_hint.line)
    return _retarget_hint_container(render(request, "student/parts/hint.html", context))


def _retarget_hint_container(response: HttpResponse) -> HttpResponse:
    """Swap `response` into `#hint`. A poll request otherwise targets only its own element."""
    return reswap(retarget(response, "#hint"), "innerHTML")


def _get_poll_delay_ms(decision: HintDecision, now: datetime) -> int | None:
    """Return a poll delay in milliseconds that grows with the age of `decision`, or None to stop
    polling.

    The backoff reduces load, because a slow search usually indicates high server load.
    """
    age = now - (decision.shown_at or now)
    if not decision.is_provisional or age > POLL_TIMEOUT:
        return None
    diagnosis = find_diagnosis(decision.submission_id) if decision.submission_id else None
    # The server deferred the search, and frequent polls would add to its overload.
    is_deferred = diagnosis and not (diagnosis.searched or is_searching(diagnosis))
    delay = MAX_POLL_DELAY if is_deferred else min(max(age / 2, MIN_POLL_DELAY), MAX_POLL_DELAY)
    return delay // timedelta(milliseconds=1)


def _get_decision_or_404(enrolment: Enrolment, decision_id: int) -> HintDecision:
    if (decision := find_hint_decision(enrolment, decision_id)) is None:
        raise Http404
    return decision


@enrolment_required
def follow_hint_link(
    request: HttpRequest, enrolment: Enrolment, decision_id: int, target: str, slug: str
) -> HttpResponse:
    decision = _get_decision_or_404(enrolment, decision_id)
    try:
        return HttpResponseRedirect(actions.follow_link(decision, target, slug, timezone.now()))
    except UserError:
        raise Http404 from None


@enrolment_required
@require_POST
def rate_hint(request: HttpRequest, enrolment: Enrolment, decision_id: int) -> HttpResponse:
    decision = _get_decision_or_404(enrolment, decision_id)
    try:
        actions.rate_hint(decision, request.POST.get("helpful") == "yes", timezone.now())
    except UserError:
        raise Http404 from None
    return render(request, "student/parts/rating.html", {"decision": decision})


@enrolment_required
def show_topic_progress(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    topic_progress = list_topic_progress(enrolment, timezone.now())
    context = {
        "available": topic_progress is not None,
        "solid": [topic for topic in topic_progress or () if topic.mastery.solid],
        "to_review": [topic for topic in reversed(topic_progress or ()) if not topic.mastery.solid],
    }
    return render(request, "student/topics.html", context)
