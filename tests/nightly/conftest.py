import pytest

from tests.nightly.sample_class import add_sample_class


@pytest.fixture
def populated_course(course):
    add_sample_class(course)
    return course
