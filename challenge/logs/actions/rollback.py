"""Roll back an unfinished import, in transactions short enough not to block submissions."""

from datetime import timedelta
from itertools import batched

from django.db import transaction

from challenge.accounts.models import School
from challenge.common.bulk import open_batch_transaction
from challenge.courses.actions import remove_unused_students
from challenge.courses.queries import get_used_topic_slugs
from challenge.jobs.leases import JobType
from challenge.jobs.models import JobStatus
from challenge.logs.models import LogImport
from challenge.submissions.actions import marks
from challenge.submissions.models import Progress, Submission

IMPORT_JOB = JobType(
    model=LogImport,
    task="logs.roll_back_import",
    max_attempts=10,
    # Must exceed the timeout of SQLite's write lock.
    lease_timeout=timedelta(seconds=35),
    related="course",
)
STUDENT_BATCH_SIZE = 100


def roll_back_import(import_id: int) -> None:
    if lease := IMPORT_JOB.claim_job(import_id):
        with lease:
            _delete_imported_rows(lease.job)


def roll_back_abandoned_imports(course_slug: str) -> None:
    """Roll back the stale imports of `course_slug` synchronously, as no worker may be running."""
    IMPORT_JOB.requeue_stale_jobs()
    abandoned_imports = IMPORT_JOB.filter_jobs(JobStatus.QUEUED, JobStatus.FAILED)
    for import_id in abandoned_imports.filter(course__slug=course_slug).values_list(
        "pk", flat=True
    ):
        abandoned_imports.filter(pk=import_id).update(status=JobStatus.QUEUED)
        roll_back_import(import_id)


def _delete_imported_rows(log_import: LogImport) -> None:
    submissions = Submission.objects.filter(import_id=log_import.pk)
    student_ids = sorted(
        set(submissions.filter(course=log_import.course).values_list("enrolment_id", flat=True))
    )
    for batch in batched(student_ids, STUDENT_BATCH_SIZE):
        with open_batch_transaction():
            marks.lock_students(batch)
            submissions.filter(enrolment_id__in=batch).delete()
            Progress.objects.filter(enrolment_id__in=batch, overridden=False).delete()
            marks.recompute_progress(log_import.course, batch)
    remove_unused_students(list(log_import.created_enrolments.values_list("pk", flat=True)))
    _delete_created_rows(log_import)


@transaction.atomic
def _delete_created_rows(log_import: LogImport) -> None:
    """Delete `log_import` and the rows that it created, except those since referenced or edited."""
    course, created_ids = log_import.course, log_import.created
    if not LogImport.objects.filter(pk=log_import.pk).delete()[0]:
        return
    # The rollback may run days later, after a course directory has updated these rows.
    stub_questions = course.questions.filter(statement="", url="", edited_in_browser=False)
    stub_questions.filter(pk__in=created_ids["questions"], submissions=None).delete()
    stub_topics = course.topics.filter(description="", edited_in_browser=False)
    stub_topics.filter(pk__in=created_ids["topics"]).exclude(
        slug__in=get_used_topic_slugs(course)
    ).delete()
    School.objects.filter(pk__in=created_ids["schools"], enrolment=None, classroom=None).delete()
    if created_ids["course"] and not (course.enrolments.exists() or course.questions.exists()):
        course.delete()
