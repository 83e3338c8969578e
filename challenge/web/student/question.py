"""The question page, and the fragments that htmx swaps into it."""

from datetime import timedelta
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from challenge.common.exceptions import UserError
from challenge.courses.models import Enrolment
from challenge.courses.queries.catalogue import QuestionBody, QuestionSummary, get_catalogue
from challenge.courses.queries.deadlines import get_deadline
from challenge.idempotency.middleware import idempotency_exempt
from challenge.submissions import actions
from challenge.submissions.models import Status, Submission
from challenge.submissions.programs import source
from challenge.submissions.queries import submissions
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import enrolment_required, get_accessible_question_or_404
from challenge.web.student.feedback import describe_run, describe_verdict
from challenge.web.student.samples import get_sample_context

HISTORY_PAGE_SIZE = 10


@enrolment_required
def show_question(request: HttpRequest, enrolment: Enrolment, slug: str) -> HttpResponse:
    question = get_accessible_question_or_404(enrolment, slug)
    question_body = get_catalogue(enrolment.course).get_body(question.id)
    spec = question_body.spec
    latest_submission = submissions.find_latest_submission(enrolment, question)
    code = submissions.find_draft_code(enrolment, question)
    if code is None:
        code = latest_submission.code if latest_submission else ""
    context = {
        **_get_progress_context(enrolment, question),
        **(_get_result_context(latest_submission, question_body) if latest_submission else {}),
        "statement": question_body.statement,
        "spec": spec,
        **get_sample_context(spec),
        "is_call": any(case.is_call for case in spec.cases),
        "code": code,
    }
    return render(request, "student/question.html", context)


@idempotency_exempt
@enrolment_required
@require_POST
def save_draft(request: HttpRequest, enrolment: Enrolment, slug: str) -> HttpResponse:
    question = get_accessible_question_or_404(enrolment, slug)
    code = request.POST.get("code", "")
    try:
        actions.save_draft(enrolment, question, code, *request.POST.getlist("replaces")[:2])
    except UserError as error:
        return HttpResponse(f"Not saved. {error}", content_type="text/plain")
    stored_code = submissions.find_draft_code(enrolment, question)
    if stored_code != source.normalize_source(code):
        return HttpResponse(stored_code, content_type="text/plain; charset=utf-8", status=409)
    return HttpResponse(status=204)


@idempotency_exempt
@enrolment_required
@require_POST
def submit_program(request: HttpRequest, enrolment: Enrolment, slug: str) -> HttpResponse:
    arrived_at = timezone.now()
    question = get_accessible_question_or_404(enrolment, slug)
    code, last_seen_id = request.POST.get("code", ""), request.POST.get("seen", "")[:18]
    try:
        submission = actions.submit_from_editor(
            enrolment,
            question,
            code,
            arrived_at,
            int(last_seen_id) if last_seen_id.isdecimal() else None,
        )
    except UserError as error:
        return render(request, "student/parts/error.html", {"error": error})
    return _render_poll_fragment(request, "student:verdict", slug, submission.pk, timedelta())


@enrolment_required
def show_verdict(
    request: HttpRequest, enrolment: Enrolment, slug: str, submission_id: int
) -> HttpResponse:
    question = get_accessible_question_or_404(enrolment, slug)
    submission = submissions.find_submission(submission_id)
    expected_ids = (enrolment.pk, question.id)
    if not submission or (submission.enrolment_id, submission.question_id) != expected_ids:
        raise Http404
    if submission.is_pending:
        elapsed_time = timezone.now() - (submission.submitted_at or timezone.now())
        return _render_poll_fragment(request, "student:verdict", slug, submission_id, elapsed_time)
    question_body = submissions.get_submission_question(submission)
    context = _get_progress_context(enrolment, question) | _get_result_context(
        submission, question_body
    )
    response = render(request, "student/parts/judged.html", context)
    trigger_client_event(response, "judged")
    return response if submission.passed else trigger_client_event(response, "failed")


@enrolment_required
@require_POST
def start_run(request: HttpRequest, enrolment: Enrolment, slug: str) -> HttpResponse:
    question = get_accessible_question_or_404(enrolment, slug)
    code, run_input = request.POST.get("code", ""), request.POST.get("given", "")
    try:
        run = actions.start_run(enrolment, question, code, run_input)
    except UserError as error:
        return render(request, "student/parts/error.html", {"error": error})
    return _render_poll_fragment(request, "student:run_result", slug, run.pk, timedelta())


@enrolment_required
def show_run_result(
    request: HttpRequest, enrolment: Enrolment, slug: str, run_id: int
) -> HttpResponse:
    run = submissions.find_run(enrolment, get_accessible_question_or_404(enrolment, slug), run_id)
    if run and (outcome := run.outcome):
        return render(
            request, "student/parts/run.html", {"feedback": describe_run(outcome, run.code)}
        )
    if run and run.status != Status.FAULT:
        elapsed_time = timezone.now() - run.created_at
        return _render_poll_fragment(request, "student:run_result", slug, run_id, elapsed_time)
    error_message = (
        "We could not run your program just now. That is not your fault: please try again."
    )
    return render(request, "student/parts/error.html", {"error": error_message})


@enrolment_required
def list_submissions(request: HttpRequest, enrolment: Enrolment, slug: str) -> HttpResponse:
    question = get_accessible_question_or_404(enrolment, slug)
    summaries = submissions.filter_submission_summaries(enrolment, question)
    page = get_requested_page(request, summaries, HISTORY_PAGE_SIZE)
    context = {"question": question, "page": page}
    return render(request, "student/parts/history.html", context)


def _get_progress_context(enrolment: Enrolment, question: QuestionSummary) -> dict[str, Any]:
    deadline = get_deadline(enrolment, question)
    return {
        "question": question,
        "deadline": deadline,
        "is_closed": deadline is not None and deadline < timezone.now(),
        "progress": submissions.find_progress(enrolment, question),
        "attempts_left": submissions.count_remaining_attempts(enrolment, question),
    }


def _get_result_context(submission: Submission, question_body: QuestionBody) -> dict[str, Any]:
    verdict = submission.verdict
    # If the spec changed, a stored sample outcome may belong to a case that is now hidden.
    cases = question_body.spec.cases if submission.spec_digest == question_body.spec_digest else ()
    feedback = describe_verdict(verdict, submission.code, cases) if verdict else None
    return {"submission": submission, "feedback": feedback}


def _render_poll_fragment(
    request: HttpRequest, url_name: str, slug: str, object_id: int, elapsed_time: timedelta
) -> HttpResponse:
    elapsed_seconds = elapsed_time.total_seconds()
    context = {
        "url_name": url_name,
        "slug": slug,
        "object_id": object_id,
        # Back off with `elapsed_time`, so that polling does not amplify an overload.
        "delay_ms": round(min(max(elapsed_seconds * 500, 250), 5000)),
        "is_slow": elapsed_seconds > 10,
    }
    return render(request, "student/parts/poll.html", context)
