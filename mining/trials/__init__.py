"""Cluster-randomized trials, which assign units (schools, classes or students) to arms."""
