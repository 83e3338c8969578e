"""Submissions, verdicts, marks, diagnoses and hint decisions."""
