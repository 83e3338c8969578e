"""The Hintwise site: the only package that imports Django, DRF or Celery."""
