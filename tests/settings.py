"""The production settings, with a temporary HINTWISE_HOME."""

import os
import tempfile

_home = tempfile.TemporaryDirectory(prefix="hintwise-tests-")
os.environ["HINTWISE_HOME"] = _home.name
# The broker's queues have fixed names, so each test process needs a Redis database to itself.
if os.environ.get("REDIS_URL") and (_worker := os.environ.get("PYTEST_XDIST_WORKER")):
    os.environ["REDIS_URL"] = f"{os.environ['REDIS_URL'].rpartition('/')[0]}/{_worker[2:]}"

from challenge.config.settings import *  # noqa: E402, F403
from challenge.config.settings import DATABASES, HOME  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that real web and worker processes can share it.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
