"""Scores and discrepancy reports."""
