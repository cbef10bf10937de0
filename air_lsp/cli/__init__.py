"""The `air` program."""
