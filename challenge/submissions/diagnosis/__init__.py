"""Adapters between submissions and the diagnosis engine."""
