"""Staff views of progress by class, student and question."""
