"""A study and its results, in one file."""
