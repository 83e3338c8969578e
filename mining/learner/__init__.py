"""The learner model: predicts pass probability and give-up risk."""
