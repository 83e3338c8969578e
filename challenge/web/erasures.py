"""Handles a request whose student is erased while it runs."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import page_not_found

from challenge.privacy.queries import is_caused_by_erasure


class ErasureMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_caused_by_erasure(error):
            return None
        # Remove `request.enrolment`: the base template would link to the deleted enrolment's
        # course.
        vars(request).pop("enrolment", None)
        return page_not_found(request, Http404())
