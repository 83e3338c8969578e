"""Health checks, metrics, backups and the HTTP gateway."""
