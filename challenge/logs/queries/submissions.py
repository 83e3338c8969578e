from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from challenge.submissions.models import Submission


class StoredRow(NamedTuple):
    question_id: int
    passed: bool
    submitted_at: datetime | None
    digest: str
    import_id: int | None


def get_stored_rows(enrolment_ids: Collection[int]) -> dict[int, list[StoredRow]]:
    """Return the marked submissions of `enrolment_ids` by enrolment id, in insertion order."""
    submissions = Submission.objects.filter(enrolment_id__in=enrolment_ids, passed__isnull=False)
    rows = submissions.order_by("id").values_list("enrolment_id", *StoredRow._fields)
    rows_by_student = defaultdict(list)
    for enrolment_id, *values in rows:
        rows_by_student[enrolment_id].append(StoredRow(*values))
    return rows_by_student
