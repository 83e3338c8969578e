"""Arms, assignments and results."""
