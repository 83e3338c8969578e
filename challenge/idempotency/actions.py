import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone

from challenge.common.sqlite import insert_if_valid
from challenge.idempotency.models import FormRequest

RESPONSE_LIFETIME = timedelta(hours=1)
POLL_SECONDS = 0.05
WAIT_TIMEOUT_SECONDS = 60
SUPERSEDED_TIMEOUT_SECONDS = 3


def claim_request_or_wait(request_id: str) -> FormRequest | None:
    """Claim `request_id` and return None, or wait for its earlier execution and return that row.

    The row has `is_finished=False` if the wait timed out.
    """
    started_at = time.monotonic()
    request_queryset = FormRequest.objects.filter(pk=request_id)
    while not insert_if_valid(FormRequest(id=request_id, created_at=timezone.now())):
        request_queryset.update(duplicate_count=F("duplicate_count") + 1)
        initial_row = row = request_queryset.first()
        while row and initial_row:
            # A browser shows only its last request's response, so earlier ones free their threads.
            is_superseded = row.duplicate_count > initial_row.duplicate_count
            timeout = SUPERSEDED_TIMEOUT_SECONDS if is_superseded else WAIT_TIMEOUT_SECONDS
            if row.is_finished or time.monotonic() - started_at >= timeout:
                return row
            time.sleep(POLL_SECONDS)
            row = request_queryset.first()
    return None


def finish_request(request_id: str, encrypted_response: bytes | None) -> None:
    request_queryset = FormRequest.objects.filter(pk=request_id)
    request_queryset.update(is_finished=True, encrypted_response=encrypted_response)


def release_request(request_id: str) -> None:
    """Delete the row for `request_id`, so that the next request with that id is executed."""
    FormRequest.objects.filter(pk=request_id).delete()


def delete_expired_requests(now: datetime) -> None:
    """Clear responses after `RESPONSE_LIFETIME`, and delete rows after the session lifetime.

    A row without a response still causes duplicates to be rejected.
    """
    session_lifetime = timedelta(seconds=settings.SESSION_COOKIE_AGE)
    FormRequest.objects.filter(created_at__lt=now - session_lifetime).delete()
    # `created_at` is in the future after the clock is set back.
    expired_requests = FormRequest.objects.filter(
        Q(created_at__lt=now - RESPONSE_LIFETIME) | Q(created_at__gt=now + RESPONSE_LIFETIME)
    )
    expired_requests.filter(encrypted_response__isnull=False).update(encrypted_response=None)
