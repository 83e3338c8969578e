"""API tokens: scoped to a course, stored hashed, revocable."""
