"""Source code validation, job types and the shared judge."""
