"""The endpoints, one module for each resource. A handler's docstring is its public description."""
