"""The `celery --app` entry point: sets up Django and imports every app's tasks."""

import os

import django
from celery import signals
from django.conf import settings
from django.db import close_old_connections

from challenge.common.sqlite import configure_server_process

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "challenge.config.settings")
configure_server_process()
django.setup()

from challenge.jobs.app import app  # noqa: E402

installed_apps = [name for name in settings.INSTALLED_APPS if name.startswith("challenge.")]
app.autodiscover_tasks(["challenge.jobs", *installed_apps])


@signals.task_prerun.connect
def close_unusable_connections(**kwargs: object) -> None:
    close_old_connections()


@signals.setup_logging.connect
def preserve_django_logging(**kwargs: object) -> None:
    """Disable Celery's logging configuration, which is skipped if this signal has a receiver."""
