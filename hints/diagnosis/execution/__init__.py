"""Runs many variants of a program per sandbox process. The entry point is `executor.Executor`."""
