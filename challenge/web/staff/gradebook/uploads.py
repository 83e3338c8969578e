from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from challenge.courses.models import Enrolment
from challenge.courses.queries.catalogue import get_catalogue
from challenge.gradebook import queries
from challenge.gradebook.actions import scores, uploads
from challenge.gradebook.models import Upload
from challenge.gradebook.queries.previews import Preview, get_preview
from challenge.gradebook.queries.uploads import get_draft
from challenge.web.pagination import get_requested_page
from challenge.web.permissions import manager_required
from challenge.web.staff.gradebook.forms import EncodingForm, MappingForm, UploadForm
from challenge.web.user_errors import add_errors_to_form, add_errors_to_messages

PAGE_SIZE = 25
MAX_LISTED_ERRORS = 50


@manager_required
def manage_uploads(request: HttpRequest, teacher: Enrolment) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        with add_errors_to_form(form):
            upload = uploads.start_upload(teacher, file.name, file.read())
            return redirect("staff:upload", teacher.course.slug, upload.pk)
    page = get_requested_page(request, queries.get_confirmed_uploads(teacher.course), PAGE_SIZE)
    return render(request, "staff/gradebook/uploads.html", {"form": form, "page": page})


@manager_required
def preview_upload(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    upload = get_draft(teacher.course, pk)
    if upload is None:
        messages.info(request, "That file is no longer waiting to be confirmed.")
        return redirect("staff:gradebooks", teacher.course.slug)
    with add_errors_to_messages(request):
        preview = get_preview(upload)
        post_data = request.POST if request.method == "POST" else None
        form = MappingForm(post_data, preview.layouts, preview.mapping) if preview.mapping else None
        encoding_form = EncodingForm(post_data, preview.encoding)
        if encoding_form.is_valid() and (form is None or form.is_valid()):
            return _apply_choices(request, upload, form, encoding_form)
        return _render_preview(request, upload, preview, form, encoding_form)
    return redirect("staff:gradebooks", teacher.course.slug)


def _apply_choices(
    request: HttpRequest, upload: Upload, form: MappingForm | None, encoding_form: EncodingForm
) -> HttpResponse:
    """Store the values of `form` and `encoding_form` on `upload`, and return a redirect.

    Confirm `upload` if requested, unless a sheet was added or the encoding changed.
    """
    should_confirm = "confirm" in request.POST
    if form:
        mapping = form.build_mapping()
        uploads.change_mapping(upload, mapping)
        if should_confirm and set(mapping.sheets) - set(form.mapping.sheets):
            messages.info(request, "Check the columns of the sheets that you added, then confirm.")
            should_confirm = False
    with add_errors_to_messages(request):
        if encoding := encoding_form.get_changed_encoding():
            uploads.change_encoding(upload, encoding)
            messages.info(request, "Check the names in the new encoding, then confirm.")
        elif should_confirm:
            uploads.confirm_upload(upload)
            messages.success(
                request,
                f"Saved {upload.scores:,} score{pluralize(upload.scores)} for {upload.students:,} "
                f"student{pluralize(upload.students)} from {upload.name}.",
            )
            return redirect("staff:gradebooks", upload.course.slug)
    url = reverse("staff:upload", args=[upload.course.slug, upload.pk])
    if page_number := request.POST.get("page"):
        url += f"?{urlencode({'page': page_number})}#students"
    return redirect(url)


def _render_preview(
    request: HttpRequest,
    upload: Upload,
    preview: Preview,
    form: MappingForm | None,
    encoding_form: EncodingForm,
) -> HttpResponse:
    # Sort unmatched students first and matches by id last, in order of need for review.
    matches = sorted(preview.matcher.matches.values(), key=lambda match: match.matched_by == "id")
    matches.sort(key=lambda match: bool(match.matched_by))
    context = {
        "upload": upload,
        "preview": preview,
        "form": form,
        "encoding_form": encoding_form,
        "change_counts": preview.counts,
        "updated_names": [change.name for change in preview.changes if change.previous_upload_ids],
        "resits": [change for change in preview.changes if change.is_resit],
        "cell_errors": preview.parsed.cell_errors[:MAX_LISTED_ERRORS],
        "match_counts": sorted(Counter(match.matched_by for match in matches).items()),
        "page": get_requested_page(request, matches, PAGE_SIZE),
        "known_topics": get_catalogue(upload.course).topics,
    }
    return render(request, "staff/gradebook/preview.html", context)


@manager_required
@require_POST
def discard_upload(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    uploads.discard_upload(teacher.course, pk)
    return redirect("staff:gradebooks", teacher.course.slug)


@manager_required
@require_POST
def undo_upload(request: HttpRequest, teacher: Enrolment, pk: int) -> HttpResponse:
    upload = get_object_or_404(queries.get_confirmed_uploads(teacher.course), pk=pk)
    with add_errors_to_messages(request):
        scores.undo_upload(upload)
        messages.success(request, f"The scores from {upload.name} have been taken out.")
    return redirect("staff:gradebooks", teacher.course.slug)
