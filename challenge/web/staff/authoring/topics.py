from collections import Counter

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from challenge.courses.actions import authoring
from challenge.courses.content.topics import TopicEntry
from challenge.courses.course_format import values
from challenge.courses.models import Enrolment
from challenge.courses.queries.catalogue import get_catalogue
from challenge.courses.queries.courses import get_custom_topic_slugs
from challenge.web.permissions import manager_required
from challenge.web.staff.authoring.fields import EditForm, parse_field_value
from challenge.web.user_errors import add_errors_to_form, add_errors_to_messages
from hints.topic_suggestions import suggest_topics


class TopicForm(EditForm):
    slug = forms.CharField(label="Name", help_text="Such as binary-search.")
    area = forms.CharField(max_length=100, help_text="Groups it with others, such as algorithms.")
    description = forms.CharField(max_length=300, required=False)

    def clean_slug(self) -> str:
        return parse_field_value(values.parse_topic, self.cleaned_data["slug"])


@manager_required
def manage_topics(
    request: HttpRequest, teacher: Enrolment, slug: str | None = None
) -> HttpResponse:
    """List the topics, with a form that edits the topic `slug` or creates one."""
    topic = get_object_or_404(teacher.course.topics, slug=slug) if slug else None
    stored_fields = {"area": topic.area, "description": topic.description} if topic else None
    form = TopicForm(request.POST or None, stored_fields, initial=dict(stored_fields or {}))
    if form.is_valid():
        with add_errors_to_form(form):
            form.check_version()
            form_data = form.cleaned_data
            entry = TopicEntry(
                slug or form_data["slug"], form_data["area"], form_data["description"]
            )
            authoring.save_topic(teacher.course, entry, is_new=form.is_new)
            messages.success(request, f"The topic “{entry.slug}” is saved.")
            return redirect("staff:topics", teacher.course.slug)
    catalogue = get_catalogue(teacher.course)
    question_counts = Counter(
        topic_slug for question in catalogue.active_questions for topic_slug in question.topics
    )
    custom_slugs = get_custom_topic_slugs(teacher.course)
    sorted_topics = sorted(
        catalogue.topics.values(), key=lambda entry: entry.slug not in custom_slugs
    )
    context = {
        "form": form,
        "topic": topic,
        "custom_slugs": custom_slugs,
        "rows": [
            (course_topic, question_counts[course_topic.slug]) for course_topic in sorted_topics
        ],
    }
    return render(request, "staff/authoring/topics.html", context)


@manager_required
@require_POST
def delete_topic(request: HttpRequest, teacher: Enrolment, slug: str) -> HttpResponse:
    with add_errors_to_messages(request):
        authoring.delete_topic(get_object_or_404(teacher.course.topics, slug=slug))
        messages.success(request, f"The topic “{slug}” is deleted.")
    return redirect("staff:topics", teacher.course.slug)


@manager_required
@require_POST
def show_topic_suggestions(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    suggestions = suggest_topics(request.POST.get("solution", ""))
    return render(request, "staff/authoring/suggestions.html", {"suggested_topics": suggestions})
