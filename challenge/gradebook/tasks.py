from django.utils import timezone

from challenge.gradebook.actions import emails, reports, uploads, weekly
from challenge.jobs import Queue
from challenge.jobs.app import app, register_periodic_task


@app.task(name="gradebook.make_report")
def generate_report(report_id: int) -> None:
    reports.generate_queued_report(report_id)


@app.task(name="gradebook.sweep")
def run_periodic_jobs() -> None:
    weekly.request_due_reports(timezone.now())
    uploads.delete_expired_uploads()
    emails.send_due_emails()


register_periodic_task(60, "gradebook.sweep", Queue.BATCH)
