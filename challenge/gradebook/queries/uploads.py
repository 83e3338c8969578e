import msgspec
from django.db.models import QuerySet

from challenge.courses.models import Course, Enrolment, Role
from challenge.gradebook.matching import EnrolmentIdentity, StudentMatcher
from challenge.gradebook.models import Upload
from challenge.gradebook.spreadsheets.mapping import Mapping

MAX_PREVIOUS_MAPPINGS = 50
CONFIRMED_STATUSES = (Upload.Status.SAVED, Upload.Status.UNDONE)


def get_confirmed_uploads(course: Course) -> QuerySet[Upload]:
    uploads = course.uploads.filter(status__in=CONFIRMED_STATUSES)
    deferred_uploads = uploads.defer("content", "stored_mapping", "added_students")
    return deferred_uploads.select_related("teacher").order_by("-id")


def get_draft(course: Course, upload_id: int) -> Upload | None:
    return course.uploads.filter(pk=upload_id, status=Upload.Status.DRAFT).first()


def get_previous_mappings(course: Course) -> list[Mapping]:
    """Return the mappings of `course`: saved uploads before undone uploads, each newest first."""
    uploads = course.uploads.filter(status__in=CONFIRMED_STATUSES, stored_mapping__isnull=False)
    stored_mappings = uploads.order_by("status", "-id").values_list("stored_mapping", flat=True)
    return msgspec.convert(list(stored_mappings[:MAX_PREVIOUS_MAPPINGS]), list[Mapping])


def get_enrolment_ids(course: Course) -> dict[str, int]:
    return dict(course.enrolments.values_list("external_id", "id"))


def load_matcher(course: Course, add_students: bool = True) -> StudentMatcher:
    rows = Enrolment.objects.filter(course=course).values_list(
        "external_id", "name", "role", "user__username", "user__email"
    )
    identities = (
        EnrolmentIdentity(external_id, name, role == Role.TEACHER, username or "", email or "")
        for external_id, name, role, username, email in rows
    )
    return StudentMatcher(identities, add_students)
