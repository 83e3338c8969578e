"""Request and response formats, one module for each resource."""
