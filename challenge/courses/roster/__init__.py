"""Parse a roster, match its rows to enrolled students, and plan the import."""
