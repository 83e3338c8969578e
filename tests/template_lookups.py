"""Fails a test whose templates read a missing attribute, which Django would render as blank."""

import logging
from collections.abc import Mapping

import pytest
from django.http import HttpRequest
from django.template import VariableDoesNotExist
from django.template.context import BaseContext

# Templates test for optional values by reading a missing key or attribute of these types.
OPTIONAL_LOOKUP_TYPES = (BaseContext, HttpRequest, Mapping, list, str, type(None))


@pytest.fixture(autouse=True)
def check_template_lookups(monkeypatch):
    missing_attributes = set()

    def record_missing_attribute(record):
        error = record.exc_info and record.exc_info[1]
        if isinstance(error, VariableDoesNotExist):
            name, target = error.params
            if not (isinstance(target, OPTIONAL_LOOKUP_TYPES) or name.isdigit()):
                missing_attributes.add(f"{record.args[1]}: {type(target).__name__}.{name}")
        return record.levelno > logging.DEBUG

    logger = logging.getLogger("django.template")
    logger.setLevel(logging.DEBUG)
    monkeypatch.setattr(logger, "filters", [record_missing_attribute])
    yield
    assert not missing_attributes
