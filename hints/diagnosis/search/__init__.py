"""Fault localization by searching for small edits that make a failing program pass."""
