"""Saves and deletes uploaded scores."""

from collections.abc import Iterable, Mapping
from itertools import batched
from math import isnan

from django.db import transaction
from django.utils import timezone

from challenge.common.bulk import enable_bulk_write_pragmas, insert_rows, open_batch_transaction
from challenge.common.exceptions import UserError
from challenge.courses.actions import ensure_students, ensure_topics, remove_unused_students
from challenge.courses.content.topics import slugify_topic
from challenge.courses.models import Course, Enrolment
from challenge.gradebook.matching import StudentMatcher, match_marks
from challenge.gradebook.models import Column, Mention, Score, Upload
from challenge.gradebook.queries.uploads import load_matcher
from challenge.gradebook.scores_file import parse_score_rows
from challenge.gradebook.spreadsheets.marks import ParsedMarks
from challenge.gradebook.spreadsheets.sittings import ResitRule

# Short transactions avoid blocking submissions while a large file is saved to SQLite.
BATCH_SIZE = 10_000
MAX_TOPIC_LENGTH = 100


def record_scores(
    course: Course,
    rows: Iterable[Mapping[str, object]],
    *,
    teacher: Enrolment | None = None,
    name: str = "Sent through the API",
) -> Upload:
    """Save `rows`, keyed by scores-file column names. Raise `UserError` if any row is invalid."""
    matcher = load_matcher(course)
    marks = match_marks(parse_score_rows(rows, course.zone), matcher)
    upload = course.uploads.create(
        teacher=teacher, name=name, status=Upload.Status.SAVING, status_at=timezone.now()
    )
    save_marks(upload, ParsedMarks(marks), matcher)
    return upload


@enable_bulk_write_pragmas()
def save_marks(
    upload: Upload,
    parsed_marks: ParsedMarks,
    matcher: StudentMatcher,
    resit_rule: ResitRule = "latest",
) -> None:
    """Insert `parsed_marks` in batches. Queries ignore the rows until `upload.status` is SAVED."""
    marks = parsed_marks.marks
    try:
        columns = _create_columns(upload, parsed_marks, resit_rule)
        external_ids = {
            student for marks_by_student in marks.values() for student in marks_by_student
        }
        enrolment_ids = _enrol_students(upload, external_ids, matcher)
        rows = (
            (column.pk, enrolment_ids[student], fraction, None if isnan(earned_at) else earned_at)
            for column, marks_by_student in zip(columns, marks.values(), strict=True)
            for student, (fraction, earned_at) in marks_by_student.items()
        )
        for batch in batched(rows, BATCH_SIZE):
            with open_batch_transaction():
                insert_rows(Score, ("column_id", "enrolment_id", "share", "earned"), batch)
        upload.scores = sum(
            mark.fraction is not None
            for column_marks in marks.values()
            for mark in column_marks.values()
        )
        upload.students, upload.content = len(external_ids), b""
        upload.status, upload.status_at = Upload.Status.SAVED, timezone.now()
        with transaction.atomic():
            topics = sorted({topic for column_marks in columns for topic in column_marks.topics})
            ensure_topics(upload.course, topics, edited_in_browser=True)
            upload.save()
    except Exception:
        remove_scores(upload)
        upload.delete()
        raise


def _create_columns(
    upload: Upload, parsed_marks: ParsedMarks, resit_rule: ResitRule
) -> list[Column]:
    columns: dict[tuple[str, int, str], Column] = {}
    for item in parsed_marks.marks:
        topics = sorted(set(map(slugify_topic, item.topics)))
        if overlong_topics := [topic for topic in topics if len(topic) > MAX_TOPIC_LENGTH]:
            raise UserError(
                f'The topic "{overlong_topics[0][:30]}..." is over {MAX_TOPIC_LENGTH} characters.'
            )
        column = Column(
            upload=upload,
            maximum=parsed_marks.maxima.get(item),
            sitting=parsed_marks.get_sitting(item),
            resit_rule=resit_rule,
            **item._asdict() | {"topics": topics},
        )
        if columns.setdefault(column.item_key, column) is not column:
            raise UserError(
                f'The item "{item.name}" of "{item.assessment}" is given with different topics. '
                "Give it the same topics throughout, or another name."
            )
    return Column.objects.bulk_create(columns.values())


def _enrol_students(
    upload: Upload, external_ids: set[str], matcher: StudentMatcher
) -> dict[str, int]:
    new_external_ids = sorted(
        external_ids - set(upload.course.enrolments.values_list("external_id", flat=True))
    )
    names_by_external_id = {
        match.external_id: match.name[:200] for match in matcher.matches.values()
    }
    enrolment_ids = ensure_students(upload.course, external_ids, names=names_by_external_id)
    upload.added_students = [enrolment_ids[external_id] for external_id in new_external_ids]
    upload.save(update_fields=["added_students"])
    return enrolment_ids


def undo_upload(upload: Upload) -> None:
    """Delete the scores of `upload`, so that earlier uploads apply. Report statistics remain."""
    saved_upload = Upload.objects.filter(pk=upload.pk, status=Upload.Status.SAVED)
    if not saved_upload.update(status=Upload.Status.UNDONE):
        raise UserError(f"{upload.name} has already been undone.")
    remove_scores(upload)


def remove_scores(upload: Upload) -> None:
    """Delete the scores of `upload`, and unused enrolments that it or an undone upload created."""
    for column in upload.columns.all():
        with open_batch_transaction():
            column.delete()
    # Include undone uploads: their enrolments are retained while a later upload references them.
    undone_uploads = Upload.objects.filter(course_id=upload.course_id, status=Upload.Status.UNDONE)
    added_ids = set(upload.added_students).union(
        *undone_uploads.values_list("added_students", flat=True)
    )
    remove_unused_students(sorted(added_ids), ignored_models=[Mention])


@transaction.atomic
def erase_student(student: Enrolment) -> None:
    """Delete the scores and mentions of `student`. Anonymous report statistics remain."""
    student.scores.all().delete()
    student.mentions.all().delete()
    # A draft's file may contain any variant of the student's id, so delete all drafts.
    Upload.objects.filter(course_id=student.course_id, status=Upload.Status.DRAFT).delete()
