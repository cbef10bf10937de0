"""Sources of candidate repairs."""
