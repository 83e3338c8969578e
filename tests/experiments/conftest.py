import pytest

from tests.experiments.scenario import ExperimentScenario


@pytest.fixture
def scenario(course):
    return ExperimentScenario(course)
