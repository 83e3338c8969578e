"""Generates valid inputs from a question's cases. The entry point is `generator.InputGenerator`."""
