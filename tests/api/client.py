"""An API client that authenticates with a course's token."""

import json
from itertools import count

from django.test import Client

from challenge.tokens.actions import create_token

_key_counter = count()


class TokenClient:
    def __init__(self, course):
        self.token = create_token(course, "Tests")
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def send_request(self, method, path, body=None):
        encoded_body = body if isinstance(body, bytes) else "" if body is None else json.dumps(body)
        return self.client.generic(method, f"/api/v1/{path}", encoded_body, "application/json")

    def __call__(self, method, path, body=None):
        """Send a `method` request to `path`, assert a 2xx status and return the JSON body."""
        response = self.send_request(method, path, body)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def get_error(self, method, path, body=None):
        """Send a `method` request to `path`, and return the error's status, field and row."""
        response = self.send_request(method, path, body)
        error = response.json()["error"]
        assert error.keys() == {"code", "message", "field", "row"}
        return response.status_code, error["field"], error["row"]


def build_submission(student="ann", question="double", passed=False, **overrides):
    defaults = {"key": f"k{next(_key_counter)}", "student": student, "question": question}
    return defaults | {"passed": passed} | overrides
