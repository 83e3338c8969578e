"""Creates, updates, confirms and discards draft uploads."""

from copy import copy
from datetime import timedelta

import msgspec
from django.db.models import QuerySet
from django.utils import timezone

from challenge.common.exceptions import UserError
from challenge.courses.models import Course, Enrolment
from challenge.gradebook import scores_file
from challenge.gradebook.actions.scores import remove_scores, save_marks
from challenge.gradebook.models import Upload
from challenge.gradebook.queries.previews import get_preview
from challenge.gradebook.queries.proposals import propose_mapping
from challenge.gradebook.spreadsheets.headers import normalize_label
from challenge.gradebook.spreadsheets.layout import read_layouts
from challenge.gradebook.spreadsheets.mapping import Mapping

DRAFT_TTL = timedelta(days=1)


def start_upload(teacher: Enrolment, name: str, content: bytes) -> Upload:
    course, name = teacher.course, normalize_label(name)
    upload = Upload(
        course=course, teacher=teacher, name=name, content=content, status_at=timezone.now()
    )
    if scores_file.has_row_per_score(content, name):
        get_preview(upload)  # Raises `UserError` if the file is invalid.
    else:
        mapping = propose_mapping(course, read_layouts(content, name))
        upload.stored_mapping = msgspec.to_builtins(mapping)
    upload.save()
    return upload


def change_mapping(upload: Upload, mapping: Mapping) -> None:
    upload.stored_mapping = msgspec.to_builtins(mapping)
    _filter_draft(upload.pk).update(stored_mapping=upload.stored_mapping)


def change_encoding(upload: Upload, encoding: str) -> None:
    """Store `encoding`, or raise `UserError` if the file cannot be parsed with it."""
    candidate = copy(upload)
    candidate.encoding = encoding
    get_preview(candidate)
    upload.encoding = encoding
    _filter_draft(upload.pk).update(encoding=encoding)


def confirm_upload(upload: Upload) -> None:
    preview = get_preview(upload)
    if preview.blocking_errors:
        raise UserError("Nothing has been saved yet. " + " ".join(preview.blocking_errors))
    if not _filter_draft(upload.pk).update(status=Upload.Status.SAVING, status_at=timezone.now()):
        raise UserError(f"{upload.name} has already been confirmed.")
    upload.stored_mapping = msgspec.to_builtins(preview.mapping)
    resit_rule = preview.mapping.resits if preview.mapping else "latest"
    save_marks(upload, preview.parsed, preview.matcher, resit_rule)


def discard_upload(course: Course, upload_id: int) -> None:
    _filter_draft(upload_id).filter(course=course).delete()


def _filter_draft(upload_id: int) -> QuerySet[Upload]:
    return Upload.objects.filter(pk=upload_id, status=Upload.Status.DRAFT)


def delete_expired_uploads() -> None:
    """Delete unconfirmed drafts and interrupted saves that are older than `DRAFT_TTL`."""
    unfinished_uploads = Upload.objects.filter(
        status__in=[Upload.Status.DRAFT, Upload.Status.SAVING]
    )
    for upload in unfinished_uploads.filter(status_at__lt=timezone.now() - DRAFT_TTL).defer(
        "content"
    ):
        remove_scores(upload)
        upload.delete()
