"""Filters that exclude unfinished imports, which may still be rolled back."""

from django.db.models import Q, QuerySet

from challenge.courses.models import Course, Enrolment
from challenge.courses.queries import get_students
from challenge.jobs.models import JobStatus


def build_committed_filter(course: Course) -> Q:
    """Return a submission filter that also excludes imports that finish after this call."""
    finished_import_ids = list(
        course.log_imports.filter(status=JobStatus.FINISHED).values_list("pk", flat=True)
    )
    return Q(import_id=None) | Q(import_id__in=finished_import_ids)


def filter_committed_students(course: Course) -> QuerySet[Enrolment]:
    unfinished_imports = course.log_imports.exclude(status=JobStatus.FINISHED)
    return get_students(course).exclude(joined_at__in=unfinished_imports.values("started_at"))


def get_uncommitted_question_ids(course: Course) -> set[int]:
    unfinished_imports = course.log_imports.exclude(status=JobStatus.FINISHED)
    return {
        pk for log_import in unfinished_imports for pk in log_import.created.get("questions", ())
    }


def has_unfinished_import(course: Course) -> bool:
    return course.log_imports.exclude(status=JobStatus.FINISHED).exists()
