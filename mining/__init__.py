"""Pure statistics and data mining: array inputs, immutable results, explicit random seeds."""
