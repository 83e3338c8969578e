from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from challenge.courses.actions import authoring
from challenge.courses.content.markdown import render_markdown
from challenge.courses.content.notes import parse_page
from challenge.courses.content.topics import format_topic_name
from challenge.courses.course_format import NotesFile
from challenge.courses.course_format.files import MAX_FILES, MAX_TEXT_FILE_KB
from challenge.courses.models import Enrolment
from challenge.courses.queries.courses import get_note_pages
from challenge.web.permissions import manager_required
from challenge.web.staff.authoring.fields import (
    EditForm,
    SourceField,
    create_slug_field,
    resolve_slug,
)
from challenge.web.user_errors import add_errors_to_form

NEW_PAGE_TEMPLATE = """# {title}

## {heading}
<!-- topics: {topic} -->

Explain the idea here, then show it.

```python
print("Hello")
```
```output
Hello
```
"""


class PageForm(EditForm):
    source = SourceField(
        "Page",
        "markdown",
        required=True,
        help_text="In Markdown. Hints about a topic link to the heading that has "
        "<!-- topics: its-name --> under it.",
    )
    slug = create_slug_field()


class MovePageForm(forms.Form):
    # An index rather than a direction makes the request idempotent.
    index = forms.IntegerField(min_value=0, max_value=MAX_FILES)


@manager_required
def list_pages(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    return render(request, "staff/authoring/notes.html", {"pages": get_note_pages(teacher.course)})


@manager_required
def edit_page(request: HttpRequest, teacher: Enrolment, slug: str | None = None) -> HttpResponse:
    page = get_object_or_404(teacher.course.note_pages, slug=slug) if slug else None
    source = page.source if page else _build_initial_source(request.GET.get("topic", ""))
    form = PageForm(request.POST or None, page and page.source, initial={"source": source})
    if form.is_valid():
        with add_errors_to_form(form):
            form.check_version()
            text = form.cleaned_data["source"]
            slug = slug or resolve_slug(form.cleaned_data["slug"], parse_page("", text).title)
            slug = authoring.save_page(teacher.course, NotesFile(slug, text), is_new=form.is_new)
            messages.success(request, "Saved.")
            return redirect("staff:edit_page", teacher.course.slug, slug)
    return render(request, "staff/authoring/page.html", {"form": form, "page": page})


@manager_required
@require_POST
def move_page(request: HttpRequest, teacher: Enrolment, slug: str) -> HttpResponse:
    page, form = get_object_or_404(teacher.course.note_pages, slug=slug), MovePageForm(request.POST)
    if not form.is_valid():
        raise BadRequest("index must be a whole number, 0 or more.")
    authoring.move_page(page, form.cleaned_data["index"])
    return redirect(f"{reverse('staff:notes', args=[teacher.course.slug])}#page-{slug}")


@manager_required
@require_POST
def delete_page(request: HttpRequest, teacher: Enrolment, slug: str) -> HttpResponse:
    page = get_object_or_404(teacher.course.note_pages, slug=slug)
    authoring.delete_page(page)
    messages.success(request, f"“{page.title}” is deleted.")
    return redirect("staff:notes", teacher.course.slug)


@manager_required
@require_POST
def preview_markdown(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    text = request.POST.get("source") or request.POST.get("statement", "")
    return HttpResponse(render_markdown(text[: MAX_TEXT_FILE_KB * 1024], embedded=True))


def _build_initial_source(topic_slug: str) -> str:
    return NEW_PAGE_TEMPLATE.format(
        title=format_topic_name(topic_slug) or "Page title",
        heading="How it works",
        topic=topic_slug,
    )
