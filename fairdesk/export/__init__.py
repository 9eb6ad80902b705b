"""From Results to files."""
