"""The ways to decide, and their file."""
