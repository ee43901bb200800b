"""Playing and recording games."""
