"""Mining runs and the snapshots that they publish."""
