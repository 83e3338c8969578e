from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from challenge.accounts.actions import create_first_account, set_email
from challenge.accounts.actions.attempts import refund_attempt
from challenge.accounts.models import User
from challenge.accounts.permissions import is_first_account_token
from challenge.accounts.queries import has_any_user
from challenge.courses.actions import join_as_new_student, join_classroom
from challenge.idempotency.middleware import allow_retry
from challenge.web.front import throttling
from challenge.web.front.forms import (
    ClassCodeForm,
    DetailsForm,
    JoinForm,
    NewTeacherForm,
    SignInForm,
)
from challenge.web.permissions import user_required
from challenge.web.user_errors import add_errors_to_form


class SignInView(LoginView):
    template_name = "front/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(is_new_site=not has_any_user(), **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        username = User.normalize_username(request.POST.get("username", "")[:200])
        if not (counter_keys := throttling.reserve_password_attempt(request, username)):
            return throttling.render_rate_limit_error(request)
        form = self.get_form()
        if form.is_valid():
            refund_attempt(counter_keys)
            return self.form_valid(form)
        allow_retry(request)
        return self.form_invalid(form)


def join_class(request: HttpRequest) -> HttpResponse:
    if request.POST and not throttling.record_join_attempt(request):
        return throttling.render_rate_limit_error(request)
    user = request.user if isinstance(request.user, User) else None
    form_class = ClassCodeForm if user else JoinForm
    form = form_class(request.POST or None, initial={"code": request.GET.get("code", "")})
    if form.is_valid():
        with add_errors_to_form(form):
            if user:
                enrolment = join_classroom(form.cleaned_data["code"], user)
                message = f"Your class in {enrolment.course.title} is now {enrolment.classroom}."
                messages.success(request, message)
            else:
                enrolment = join_as_new_student(**form.cleaned_data)
                login(request, enrolment.user)
            return redirect("student:home", enrolment.course.slug)
    return render(request, "front/join.html", {"form": form})


def set_up_first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not is_first_account_token(token):
        raise Http404
    form = NewTeacherForm(request.POST or None)
    if form.is_valid():
        with add_errors_to_form(form):
            login(request, create_first_account(token, **form.cleaned_data))
            return redirect("courses")
    return render(request, "front/first_account.html", {"form": form})


@user_required
def edit_account(request: HttpRequest, user: User) -> HttpResponse:
    password_form = PasswordChangeForm(
        user, request.POST if "old_password" in request.POST else None
    )
    password_form.fields["new_password1"].help_text = "At least 8 characters."
    password_form.fields["old_password"].widget.attrs["autofocus"] = False
    details_form = DetailsForm(
        request.POST if user.is_teacher and "email" in request.POST else None,
        initial={"email": user.email},
    )
    if password_form.is_bound:
        if not (counter_keys := throttling.reserve_password_attempt(request, user.username)):
            return throttling.render_rate_limit_error(request)
        if not password_form.has_error("old_password"):
            refund_attempt(counter_keys)
        if password_form.is_valid():
            update_session_auth_hash(request, password_form.save())
            messages.success(request, "Your password has been changed.")
            return redirect("account")
        allow_retry(request)
    if details_form.is_valid():
        set_email(user, details_form.cleaned_data["email"])
        messages.success(request, "Your e-mail address has been saved.")
        return redirect("account")
    context = {"password_form": password_form, "details_form": details_form}
    return render(request, "front/account.html", context)
