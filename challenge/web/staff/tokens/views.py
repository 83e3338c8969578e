from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from challenge.courses.models import Enrolment
from challenge.tokens import actions
from challenge.tokens.queries import get_tokens
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import manager_required
from challenge.web.user_errors import add_errors_to_form


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What is it for?",
        max_length=actions.MAX_NAME_LENGTH,
        help_text="For example, the name of the site that will use it.",
    )


@manager_required
def manage_tokens(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    form = TokenForm(request.POST if request.method == "POST" else None)
    secret = None
    if form.is_valid():
        with add_errors_to_form(form):
            # No redirect follows, since the secret would have to be stored to survive one.
            secret = actions.create_token(enrolment.course, form.cleaned_data["name"], enrolment)
    tokens = get_tokens(enrolment.course)
    page = get_requested_page(request, tokens)
    context = {"form": form, "secret": secret, "page": page}
    return render(request, "staff/tokens/tokens.html", context)


@manager_required
@require_POST
def revoke_token(request: HttpRequest, enrolment: Enrolment, number: int) -> HttpResponse:
    token = get_object_or_404(enrolment.course.tokens, pk=number)
    actions.revoke_token(token)
    messages.success(request, f"The token for {token.name} no longer works.")
    return redirect("staff:api_tokens", enrolment.course.slug)
