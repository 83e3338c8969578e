"""The ASGI application, with one extra route: a minimal authenticated view as a baseline."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from challenge.config.asgi import application
lazy from challenge.config.urls import urlpatterns
lazy from challenge.courses.models import Enrolment

__all__ = ["application"]


def show_baseline(request: HttpRequest) -> HttpResponse:
    """Execute three queries: the session, the user and one enrolment."""

    return HttpResponse(Enrolment.objects.filter(user_id=request.user.pk)[0].external_id)


def _register_baseline_route() -> None:

    urlpatterns.insert(0, path("baseline/", show_baseline))


_register_baseline_route()
