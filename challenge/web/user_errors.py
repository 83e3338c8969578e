"""Context managers that display a `UserError` as a form error or a flash message."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest

from challenge.common.exceptions import UserError


@contextmanager
def add_errors_to_form(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))


@contextmanager
def add_errors_to_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        messages.error(request, str(error))
