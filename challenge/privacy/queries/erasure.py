from datetime import timedelta

from django.core.exceptions import ObjectDoesNotExist, ObjectNotUpdated
from django.db import IntegrityError
from django.utils import timezone

from challenge.privacy.models import Erasure

MAX_REQUEST_DURATION = timedelta(minutes=1)


def is_caused_by_erasure(error: Exception) -> bool:
    """Return whether `error` is a missing-row error within `MAX_REQUEST_DURATION` of an erasure.

    Most requests read a student's rows without a lock, so an erasure can commit concurrently.
    """
    if not isinstance(error, IntegrityError | ObjectDoesNotExist | ObjectNotUpdated):
        return False
    now = timezone.now()
    return Erasure.objects.filter(erased_at__range=(now - MAX_REQUEST_DURATION, now)).exists()
