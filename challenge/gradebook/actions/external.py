"""Records a batch of scores from an external site in one transaction."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction

from challenge.courses.actions.external_students import get_or_create_students
from challenge.courses.models import Course
from challenge.gradebook.actions.scores import record_scores
from challenge.gradebook.models import Upload
from challenge.submissions.actions.external import validate_timestamp


@transaction.atomic
def record_external_scores(
    course: Course, rows: Sequence[Mapping[str, Any]], now: datetime
) -> Upload:
    for index, row in enumerate(rows):
        validate_timestamp(row.get("time"), now, index)
    external_ids = [row["student"] for row in rows]
    enrolments = course.enrolments.filter(external_id__in=set(external_ids))
    existing_ids = set(enrolments.values_list("id", flat=True))
    # Enrol the exact ids first, so that the matcher does not normalize "007" to an existing "7".
    students = get_or_create_students(course, external_ids)
    upload = record_scores(course, rows)
    upload.added_students += sorted({student.pk for student in students} - existing_ids)
    upload.save(update_fields=["added_students"])
    return upload
