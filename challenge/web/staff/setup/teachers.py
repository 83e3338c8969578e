from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from challenge.accounts.models import User
from challenge.courses.actions import teachers
from challenge.courses.models import Enrolment
from challenge.courses.queries.teachers import find_invitation, get_open_invitations, get_teachers
from challenge.web.front.forms import NewTeacherForm
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import manager_required
from challenge.web.staff.setup.forms import InvitationForm
from challenge.web.user_errors import add_errors_to_form, add_errors_to_messages


@manager_required
def manage_teachers(request: HttpRequest, manager: Enrolment) -> HttpResponse:
    form, invitation_url = InvitationForm(manager, request.POST or None), None
    if form.is_valid():
        token = teachers.create_invitation(manager, **form.cleaned_data)
        invitation_url = settings.SITE_URL + reverse(
            "staff:accept_invitation", args=[manager.course.slug, token]
        )
        form = InvitationForm(manager)
    context = {
        "form": form,
        "invitation_url": invitation_url,
        "lifetime_days": teachers.INVITATION_LIFETIME.days,
        "page": get_requested_page(request, get_teachers(manager.course)),
        "invitations": get_open_invitations(manager.course.slug),
    }
    return render(request, "staff/setup/teachers.html", context)


@manager_required
@require_POST
def remove_teacher(request: HttpRequest, manager: Enrolment, pk: int) -> HttpResponse:
    teacher = get_object_or_404(get_teachers(manager.course), pk=pk)
    with add_errors_to_messages(request):
        teachers.remove_teacher(teacher)
        messages.success(request, f"{teacher} no longer teaches {manager.course.title}.")
        if pk == manager.pk:
            return redirect("courses")
    return redirect("staff:teachers", manager.course.slug)


@manager_required
@require_POST
def revoke_invitation(request: HttpRequest, manager: Enrolment, pk: int) -> HttpResponse:
    teachers.revoke_invitation(get_object_or_404(get_open_invitations(manager.course.slug), pk=pk))
    messages.success(request, "That link no longer works.")
    return redirect("staff:teachers", manager.course.slug)


@never_cache
def accept_invitation(request: HttpRequest, course: str, token: str) -> HttpResponse:
    invitation = find_invitation(course, token)
    if invitation is None:
        return render(request, "staff/setup/invitation.html", status=404)
    form = NewTeacherForm(request.POST or None)
    if isinstance(request.user, User):
        if request.method == "POST":
            with add_errors_to_messages(request):
                teachers.accept_invitation(invitation, request.user)
                return redirect("staff:class", course)
    elif form.is_valid():
        with add_errors_to_form(form):
            teacher = teachers.accept_invitation_as_new_user(invitation, **form.cleaned_data)
            login(request, teacher.user)
            return redirect("staff:class", course)
    return render(request, "staff/setup/invitation.html", {"invitation": invitation, "form": form})
