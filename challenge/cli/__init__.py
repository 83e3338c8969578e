"""The `hintwise` commands."""
