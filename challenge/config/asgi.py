"""The entry point that `hintwise serve` uses."""

import resource

from challenge.config.wsgi import handle_complete_request
from challenge.operations.gateway import Gateway
from challenge.web.limits import get_read_limit

# Each connection uses up to two file descriptors, and the default soft limit is 1,024. This value
# is the macOS maximum.
MIN_OPEN_FILES = 10_240

_soft_limit, _hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
if _soft_limit < MIN_OPEN_FILES:
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(MIN_OPEN_FILES, _hard_limit), _hard_limit))

application = Gateway(handle_complete_request, get_read_limit)
