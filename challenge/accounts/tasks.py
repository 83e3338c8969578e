from django.contrib.sessions.backends.db import SessionStore

from challenge.accounts.actions import attempts
from challenge.jobs import Queue
from challenge.jobs.app import app, register_periodic_task


@app.task(name="accounts.clear_sessions")
def clear_sessions() -> None:
    SessionStore.clear_expired()


@app.task(name="accounts.delete_expired_counters")
def delete_expired_counters() -> None:
    attempts.delete_expired_counters()


register_periodic_task(60 * 60, "accounts.clear_sessions", Queue.BATCH)
register_periodic_task(10 * 60, "accounts.delete_expired_counters", Queue.BATCH)
