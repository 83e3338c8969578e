"""Executes each form submission once, and replays its response to duplicates."""
