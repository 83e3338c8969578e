"""Views for the course's notes and the public built-in Python notes."""

from urllib.parse import unquote, urlsplit

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import Resolver404, resolve, reverse

from challenge.accounts.models import User
from challenge.courses.content.links import build_question_url
from challenge.courses.content.markdown import render_markdown
from challenge.courses.content.notes import Page, get_builtin_pages
from challenge.courses.models import Enrolment
from challenge.courses.queries.courses import get_external_notes, get_note_pages
from challenge.courses.queries.enrolments import get_enrolments
from challenge.web.permissions import enrolment_required


@enrolment_required
def show_course_notes(
    request: HttpRequest, enrolment: Enrolment, page: str | None = None
) -> HttpResponse:
    return _render_notes(request, enrolment, _get_course_pages_by_url(enrolment), page)


def show_python_notes(request: HttpRequest, page: str | None = None) -> HttpResponse:
    enrolment = None
    if isinstance(request.user, User):
        # Built-in notes have no course. Show course navigation if the user has one enrolment.
        enrolments = list(get_enrolments(request.user)[:2])
        enrolment = vars(request)["enrolment"] = enrolments[0] if len(enrolments) == 1 else None
    return _render_notes(request, enrolment, _get_builtin_pages_by_url(), page)


def _get_course_pages_by_url(enrolment: Enrolment) -> dict[str, Page]:
    return {
        reverse("student:notes_page", args=[enrolment.course.slug, page.slug]): page
        for page in get_note_pages(enrolment.course)
    }


def _get_builtin_pages_by_url() -> dict[str, Page]:
    return {reverse("python_notes_page", args=[page.slug]): page for page in get_builtin_pages()}


def _render_notes(
    request: HttpRequest,
    enrolment: Enrolment | None,
    pages_by_url: dict[str, Page],
    slug: str | None,
) -> HttpResponse:
    if slug is None:
        external_notes = get_external_notes(enrolment.course) if enrolment else ()
        context = {
            "pages": (pages_by_url | _get_builtin_pages_by_url()).items(),
            "external_notes": external_notes,
        }
        return render(request, "student/notes_contents.html", context)
    current_page = next((page for page in pages_by_url.values() if page.slug == slug), None)
    if current_page is None:
        raise Http404
    page_context = {
        "pages": pages_by_url.items(),
        "current_page": current_page,
        "html": render_markdown(current_page.text),
        "back_url": _find_referring_question_url(request),
    }
    return render(request, "student/notes_page.html", page_context)


def _find_referring_question_url(request: HttpRequest) -> str | None:
    """Return the question URL in the Referer header, or None if it is another page."""
    try:
        route_match = resolve(unquote(urlsplit(request.headers.get("Referer", "")).path))
    except Resolver404, ValueError:
        return None
    if route_match.view_name != "student:question":
        return None
    return build_question_url(route_match.kwargs["course"], route_match.kwargs["slug"])
