"""Errors of the judge itself, which are never reported as a student's verdict."""


class JudgeFault(Exception):
    """The judge failed to produce a verdict. A retry may succeed."""


class JudgeUnavailable(JudgeFault):
    """This machine cannot run programs safely."""
