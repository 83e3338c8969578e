"""Reads of submissions, progress and diagnoses."""
