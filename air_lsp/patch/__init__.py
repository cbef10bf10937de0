"""Text, positions and patches. Nothing here does I/O."""
