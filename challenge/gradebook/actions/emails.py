"""Sends the weekly report in one e-mail per teacher, so that failures are isolated."""

import logging
import smtplib
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage, mailers
from django.core.mail.backends import smtp
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from challenge.gradebook import report_text
from challenge.gradebook.models import PendingEmail, Report
from challenge.gradebook.queries.weekly import (
    get_due_emails,
    get_recipient_ids,
    get_reports_to_email,
)

logger = logging.getLogger(__name__)

RETRY_INTERVAL = timedelta(minutes=10)
# RFC 5321, 4.5.4.1: a sender should retry for at least four days.
RETRY_PERIOD = timedelta(days=5)


def send_due_emails() -> None:
    _queue_emails()
    for email in get_due_emails(timezone.now(), RETRY_INTERVAL):
        backend = mailers.default
        try:
            backend.open()
        except OSError as error:
            logger.warning("Cannot connect to the mail server: %s", error)
            break
        else:
            _send_email(email, backend)
        finally:
            # Ignore an error response to QUIT, because the message is already delivered.
            with suppress(OSError):
                backend.close()
    # Delete expired e-mails last, so that each is attempted after an outage or a clock step.
    _delete_expired_emails()


def _delete_expired_emails() -> None:
    expired_emails = PendingEmail.objects.filter(report__as_of__lt=timezone.now() - RETRY_PERIOD)
    for email in expired_emails:
        logger.error("%s was not confirmed as sent within %s", email, RETRY_PERIOD)
        email.delete()


def _queue_emails() -> None:
    now = timezone.now()
    reports = get_reports_to_email()
    for report in reports.select_related("course"):
        with transaction.atomic():
            if reports.filter(pk=report.pk).update(email_due=False):
                PendingEmail.objects.bulk_create(
                    PendingEmail(report=report, teacher_id=teacher_id, next_attempt_at=now)
                    for teacher_id in get_recipient_ids(report.course)
                )


def _send_email(email: PendingEmail, backend: BaseEmailBackend) -> None:
    """Claim and send `email`. The claim never expires, because a retry could send a duplicate."""
    email_queryset = PendingEmail.objects.filter(pk=email.pk)
    if not email_queryset.filter(next_attempt_at=email.next_attempt_at).update(
        next_attempt_at=None
    ):
        return
    email_address = email.teacher.user.email if email.teacher.user else ""
    try:
        _transmit_message(_build_message(email.report, email_address), backend)
    except (OSError, ValueError) as error:
        if _should_retry(error):
            logger.warning("%s will be retried: %r", email, error)
            email_queryset.update(next_attempt_at=timezone.now() + RETRY_INTERVAL)
            return
        logger.error("%s failed and will not be retried: %r", email, error)
    email_queryset.delete()


def _transmit_message(message: EmailMessage, backend: BaseEmailBackend) -> None:
    is_ascii = message.to[0].rpartition("@")[0].isascii()
    if not is_ascii and isinstance(backend, smtp.EmailBackend) and backend.connection:
        # Django cannot send to a non-ASCII local part, but smtplib negotiates SMTPUTF8 for it.
        backend.connection.send_message(message.message())
    else:
        backend.send_messages([message])


def _should_retry(error: Exception) -> bool:
    """Return whether `error` is transient and guarantees that the message was not delivered."""
    match error:
        case smtplib.SMTPRecipientsRefused():
            return any(400 <= code < 500 for code, _ in error.recipients.values())
        case smtplib.SMTPDataError():
            return 400 <= error.smtp_code < 500
        case smtplib.SMTPSenderRefused() | smtplib.SMTPHeloError():
            return True  # The operator can correct the settings.
    # After a disconnection or a timeout, the message may already have been delivered.
    return False


def _build_message(report: Report, email_address: str) -> EmailMessage:
    course = report.course
    report_url = settings.SITE_URL + reverse("staff:report", args=[course.slug, report.pk])
    paragraphs = [
        report.finding,
        *report_text.list_cautions(report.statistics),
        f"The full report, with any students to talk to:\n{report_url}",
    ]
    return EmailMessage(
        subject=f"Weekly report: {' '.join(course.title.split())}",
        body="\n\n".join(paragraphs) + "\n",
        to=[email_address],
    )
