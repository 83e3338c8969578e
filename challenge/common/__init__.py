"""Infrastructure that every app may import."""
