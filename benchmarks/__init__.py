"""Benchmarks that compare Hintwise with a reference implementation or baseline in the same run."""
