"""HTML views for students and staff."""
