"""The Monday schedule and its e-mail, against a real SMTP server on loopback."""

import asyncio
import email.policy
import socket
import threading
import warnings
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from challenge.config import services
from challenge.courses.models import Role
from challenge.gradebook import actions, tasks
from challenge.gradebook.actions import emails
from challenge.gradebook.models import PendingEmail, Report
from challenge.jobs.app import app
from tests.fixtures import create_enrolment
from tests.gradebook.cohort import generate_score_rows

# aiosmtpd 1.4.6 imports the deprecated typing.ByteString.
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from aiosmtpd.smtp import SMTP

# 06:00 in the course's time zone, Europe/London, which is then on summer time.
REPORT_DUE_AT = datetime(2030, 6, 3, 5, tzinfo=UTC)
ANN, BOB = "ann@school.example", "bob@school.example"


class MailHandler:
    """Stores messages. `replies` holds the next replies for each command and address."""

    def __init__(self):
        self.messages, self.replies = [], {}
        self.supports_utf8 = self.is_available = True

    def pop_reply(self, command, address):
        replies = self.replies.get((command, address))
        return replies.pop(0) if replies else "250 OK"

    def get_recipients(self):
        return sorted(address for recipients, _ in self.messages for address in recipients)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if not self.is_available:
            return "421 Service not available"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if (reply := self.pop_reply("RCPT", address)) == "250 OK":
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, server, session, envelope):
        reply = self.pop_reply("DATA", envelope.rcpt_tos[0])
        if reply in ("250 OK", "disconnect"):
            message = email.message_from_bytes(envelope.content, policy=email.policy.SMTPUTF8)
            self.messages.append((envelope.rcpt_tos, message))
        if reply == "disconnect":
            server.transport.abort()
        return reply

    async def handle_QUIT(self, server, session, envelope):
        return "451 An error after the delivery"


@pytest.fixture
def mail_server(settings, tmp_path):
    handler, loop = MailHandler(), asyncio.new_event_loop()

    def create_protocol():
        return SMTP(handler, hostname="test", enable_SMTPUTF8=handler.supports_utf8, loop=loop)

    server = loop.run_until_complete(loop.create_server(create_protocol, "127.0.0.1", 0))
    url = f"smtp+plain://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    settings.MAILERS = {"default": services.build_mail_settings(url, tmp_path)}
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def stop_server():
        server.close()
        await asyncio.gather(
            *asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True
        )

    yield handler
    asyncio.run_coroutine_threadsafe(stop_server(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def run_schedule(course, monkeypatch):
    """Run the periodic task and the reports that it queues, at an offset from Monday 06:00."""
    monkeypatch.setattr(timezone, "now", lambda: REPORT_DUE_AT - timedelta(days=2))
    actions.record_scores(course, generate_score_rows(12))

    def run_periodic_task(**offset):
        monkeypatch.setattr(timezone, "now", lambda: REPORT_DUE_AT + timedelta(**offset))
        periodic_task = app.tasks[app.conf.beat_schedule["gradebook.sweep"]["args"][0]]
        periodic_task()
        for report in course.reports.filter(status=Report.Status.QUEUED):
            tasks.generate_report(report.pk)
        periodic_task()

    return run_periodic_task


def add_teachers(course, *addresses):
    for index, address in enumerate(addresses):
        user = create_enrolment(course, f"teacher{index}", Role.TEACHER).user
        user.email = address
        user.save()


def test_weekly_email_is_sent_once_per_recipient(course, mail_server, run_schedule):
    add_teachers(course, ANN, BOB, BOB, "")
    # Without this, the first run would catch up on the previous Monday.
    course.reports.create(
        as_of=REPORT_DUE_AT, week=(REPORT_DUE_AT - timedelta(weeks=1)).date(), status="failed"
    )
    run_schedule(minutes=-1)
    assert mail_server.messages == []
    run_schedule(minutes=0)
    run_schedule(days=6)
    assert mail_server.get_recipients() == [ANN, BOB]
    report = course.reports.get(week=REPORT_DUE_AT.date())
    for recipients, message in mail_server.messages:
        assert ([message["To"]], message["Subject"]) == (recipients, "Weekly report: Python")
        assert report.finding in message.get_content()
        assert f"/staff/reports/{report.pk}/" in message.get_content()
    run_schedule(days=7)
    assert mail_server.get_recipients() == [ANN, ANN, BOB, BOB]


@pytest.mark.parametrize("supports_utf8", [True, False])
def test_non_ascii_email_address_does_not_block_other_recipients(
    course, mail_server, run_schedule, supports_utf8
):
    add_teachers(course, "łucja@school.example", "eva@schüle.example", ANN)
    mail_server.supports_utf8 = supports_utf8
    run_schedule(minutes=0)
    expected = [ANN, "eva@xn--schle-mva.example"] + ["łucja@school.example"] * supports_utf8
    assert mail_server.get_recipients() == expected


@pytest.mark.parametrize("command", ["RCPT", "DATA"])
def test_temporary_failure_is_retried_only_for_affected_recipient(
    course, mail_server, run_schedule, command
):
    add_teachers(course, ANN, BOB)
    mail_server.replies[command, ANN] = ["450 Greylisted"]
    run_schedule(minutes=0)
    assert mail_server.get_recipients() == [BOB]
    run_schedule(minutes=10)
    run_schedule(minutes=20)
    assert mail_server.get_recipients() == [ANN, BOB]


@pytest.mark.parametrize(
    ("command", "reply", "expected"),
    [("RCPT", "550 No such user", [BOB]), ("DATA", "disconnect", [ANN, BOB])],
)
def test_rejected_or_possibly_delivered_email_is_not_resent(
    course, mail_server, run_schedule, caplog, command, reply, expected
):
    add_teachers(course, ANN, BOB)
    mail_server.replies[command, ANN] = [reply]
    run_schedule(minutes=0)
    run_schedule(minutes=10)
    assert mail_server.get_recipients() == expected
    assert "will not be retried" in caplog.text


@pytest.mark.parametrize(("outage_days", "expected"), [(2, [ANN]), (6, [])])
def test_email_is_retried_only_within_retry_period(
    course, mail_server, run_schedule, outage_days, expected
):
    add_teachers(course, ANN)
    mail_server.is_available = False
    run_schedule(minutes=0)
    run_schedule(days=outage_days)
    mail_server.is_available = True
    run_schedule(days=outage_days, minutes=10)
    assert mail_server.get_recipients() == expected
    assert not PendingEmail.objects.exists()


@pytest.mark.parametrize("step_days", [6, -1])
def test_deferred_email_is_retried_after_clock_step(course, mail_server, run_schedule, step_days):
    add_teachers(course, ANN)
    mail_server.replies["RCPT", ANN] = ["450 Greylisted"]
    run_schedule(minutes=0)
    # A step back would otherwise also generate the previous Monday's report.
    course.reports.create(
        as_of=REPORT_DUE_AT, week=(REPORT_DUE_AT - timedelta(weeks=1)).date(), status="failed"
    )
    run_schedule(days=step_days)
    assert mail_server.get_recipients() == [ANN]


@pytest.mark.parametrize("outage_days", [6, 8])
def test_only_latest_report_is_emailed_after_site_outage(
    course, mail_server, run_schedule, outage_days
):
    add_teachers(course, ANN)
    actions.generate_report(course, REPORT_DUE_AT, weekly=True)
    course.reports.update(email_due=True)
    run_schedule(days=outage_days)
    [(_, message)] = mail_server.messages
    assert f"/staff/reports/{course.reports.latest('week').pk}/" in message.get_content()


def test_report_generated_while_clock_was_ahead_does_not_skip_its_week(
    course, mail_server, run_schedule
):
    add_teachers(course, ANN)
    run_schedule(days=3)
    mail_server.messages.clear()
    run_schedule(minutes=0)
    run_schedule(days=4)
    assert mail_server.get_recipients() == [ANN]
    assert course.reports.get(week=REPORT_DUE_AT.date()).as_of == REPORT_DUE_AT


def test_email_is_retried_after_connection_refused(
    course, mail_server, run_schedule, settings, tmp_path
):
    add_teachers(course, ANN)
    working_mailers = settings.MAILERS
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        url = f"smtp+plain://127.0.0.1:{closed_port.getsockname()[1]}"
        settings.MAILERS = {"default": services.build_mail_settings(url, tmp_path)}
        run_schedule(minutes=0)
    assert mail_server.messages == []
    settings.MAILERS = working_mailers
    run_schedule(minutes=1)
    assert mail_server.get_recipients() == [ANN]


def test_stale_pending_row_is_sent_only_once(course, mail_server, run_schedule, monkeypatch):
    add_teachers(course, ANN)
    mail_server.replies["RCPT", ANN] = ["450 Greylisted"]
    run_schedule(minutes=0)
    stale_rows = list(emails.get_due_emails(REPORT_DUE_AT + timedelta(hours=1), timedelta()))
    monkeypatch.setattr(emails, "get_due_emails", lambda now, retry_interval: stale_rows)
    run_schedule(minutes=10)
    assert mail_server.get_recipients() == [ANN]
