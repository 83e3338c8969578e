"""Markdown, notes and topics. This package has no database access."""
