"""Scores each line of a failing program with a learned model. See `model.Ranker`."""
