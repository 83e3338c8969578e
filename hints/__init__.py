"""Hint policies and program diagnosis, with no dependency on Django, the clock or I/O."""
