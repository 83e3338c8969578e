"""Fault localization and explanation for failing programs. The entry point is `engine.diagnose`."""
