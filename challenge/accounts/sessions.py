"""Django's session store and authentication backend, with plain SQL for their per-request reads."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from challenge.accounts.models import User
from challenge.common.sql import fetch_instance


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        session = fetch_instance(Session, "session_key = %s", self.session_key)
        if session and session.expire_date > timezone.now():
            return self.decode(session.session_data)
        # The base class also discards the invalid key.
        return super().load()


class LoginBackend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return fetch_instance(User, "id = %s", user_id)
