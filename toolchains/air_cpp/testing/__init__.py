"""Results case by case: one reader for each framework, and what a failure looks like."""
