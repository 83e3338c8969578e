import pytest

from tests import services
from tests.operations.sites import Site


@pytest.fixture
def new_site(tmp_path):
    return Site(tmp_path / "home")


@pytest.fixture
def postgresql():
    yield from _run_service_or_skip(services.run_postgresql)


@pytest.fixture
def redis_server():
    yield from _run_service_or_skip(services.run_redis)


def _run_service_or_skip(run_service):
    try:
        with run_service() as server:
            yield server
    except services.ProgramNotInstalledError as error:
        pytest.skip(str(error))
