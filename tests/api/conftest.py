import pytest

from tests.api.client import TokenClient


@pytest.fixture
def api(course):
    return TokenClient(course)
