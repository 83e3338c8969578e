"""Staff views for enrolments and course settings."""
