"""Course-independent views: sign-in, joining a class, and the built-in notes."""
