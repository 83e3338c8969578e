"""Merge two enrolments of one student, across every app that stores student rows."""
