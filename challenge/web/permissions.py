"""View decorators that resolve the URL's course to the user's enrolment and check permissions."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django_htmx.http import HttpResponseClientRedirect

from challenge.accounts.models import User
from challenge.courses.models import Enrolment
from challenge.courses.permissions import can_open_question
from challenge.courses.queries import find_enrolment
from challenge.courses.queries.catalogue import QuestionSummary, get_catalogue

View = Callable[..., HttpResponseBase]
CourseView = Callable[Concatenate[HttpRequest, Enrolment, ...], HttpResponseBase]


def user_required(view: Callable[Concatenate[HttpRequest, User, ...], HttpResponseBase]) -> View:
    @wraps(view)
    def check_signed_in(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not isinstance(request.user, User):
            return _redirect_to_sign_in(request)
        response = view(request, request.user, **kwargs)
        # On a shared computer, the Back button must not show the previous user's pages.
        response["Cache-Control"] = "no-store"
        return response

    return check_signed_in


def _create_permission_decorator(
    has_permission: Callable[[Enrolment], bool],
) -> Callable[[CourseView], View]:
    def decorate_view(view: CourseView) -> View:
        @wraps(view)
        def check_permission(
            request: HttpRequest, user: User, course: str, **kwargs: Any
        ) -> HttpResponseBase:
            if not (enrolment := find_enrolment(user, course)):
                raise Http404
            if not has_permission(enrolment):
                raise PermissionDenied
            # Templates read the enrolment from the request.
            vars(request)["enrolment"] = enrolment
            with timezone.override(enrolment.course.zone):
                return view(request, enrolment, **kwargs)

        return user_required(check_permission)

    return decorate_view


enrolment_required = _create_permission_decorator(lambda enrolment: True)
teacher_required = _create_permission_decorator(lambda enrolment: enrolment.is_teacher)
manager_required = _create_permission_decorator(lambda enrolment: enrolment.manages_course)


def get_accessible_question_or_404(enrolment: Enrolment, slug: str) -> QuestionSummary:
    question = get_catalogue(enrolment.course).questions.get(slug)
    if question is None or not can_open_question(enrolment, question, timezone.now()):
        raise Http404
    return question


def _redirect_to_sign_in(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        # After sign-in, redirect to the full page, not to the requested htmx fragment.
        page_url = request.headers.get("HX-Current-URL", "")
        return HttpResponseClientRedirect(f"{reverse('sign_in')}?{urlencode({'next': page_url})}")
    return redirect_to_login(request.get_full_path())
