"""Staff views for discrepancy reports and gradebook uploads."""
