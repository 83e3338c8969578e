from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from challenge.accounts.models import User
from challenge.courses.actions import enrol_user
from challenge.courses.models import Course, Role
from challenge.courses.queries.courses import get_other_courses
from challenge.courses.queries.enrolments import get_enrolments
from challenge.web.permissions import user_required


@user_required
def list_courses(request: HttpRequest, user: User) -> HttpResponse:
    enrolments = list(get_enrolments(user))
    if len(enrolments) == 1 and not user.is_teacher and not enrolments[0].is_teacher:
        return redirect("student:home", enrolments[0].course.slug)
    other_courses = get_other_courses(user) if user.is_admin else ()
    context = {"enrolments": enrolments, "other_courses": other_courses}
    return render(request, "front/courses.html", context)


@user_required
@require_POST
def enrol_admin_as_teacher(request: HttpRequest, user: User, course: str) -> HttpResponse:
    """Enrol the administrator as a teacher of `course`, such as one that `load_course` created."""
    if not user.is_admin:
        raise PermissionDenied
    enrol_user(get_object_or_404(Course, slug=course), user, Role.TEACHER)
    return redirect("courses")
