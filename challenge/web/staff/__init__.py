"""Pages for a course's teachers."""
