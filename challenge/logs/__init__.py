"""Logs of submissions that were made and marked on another site."""
