"""Users and schools."""
