"""A question's sample cases: excerpts for its page, and downloads of the full text."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from challenge.courses.models import Enrolment
from challenge.courses.queries.catalogue import get_catalogue
from challenge.web.permissions import enrolment_required, get_accessible_question_or_404
from judge import Case, Spec

MAX_TOTAL_LENGTH = 40_000
"""Characters of sample text on one page, divided equally among the inputs and answers."""
MAX_RUN_INPUT_LENGTH = 10_000


def get_sample_context(spec: Spec) -> dict[str, Any]:
    samples = _list_samples(spec)
    # A truncated input would be invalid, so Run starts with the first sample that fits.
    run_inputs = (case.given for case in samples if len(case.given) <= MAX_RUN_INPUT_LENGTH)
    return {
        "samples": samples,
        "max_sample_length": MAX_TOTAL_LENGTH // (2 * max(len(samples), 4)),
        "run_input": next(run_inputs, ""),
    }


@enrolment_required
def download_sample(
    request: HttpRequest, enrolment: Enrolment, slug: str, sample_number: int, is_answer: bool
) -> HttpResponse:
    question = get_accessible_question_or_404(enrolment, slug)
    samples = _list_samples(get_catalogue(enrolment.course).get_body(question.id).spec)
    if not 1 <= sample_number <= len(samples):
        raise Http404
    case = samples[sample_number - 1]
    filename = f"example-{sample_number}-{'answer' if is_answer else 'input'}.txt"
    return HttpResponse(
        case.expected if is_answer else case.given,
        content_type="text/plain; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def _list_samples(spec: Spec) -> list[Case]:
    return [case for case in spec.cases if case.is_sample]
