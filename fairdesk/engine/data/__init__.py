"""From a file to a typed table, and from there to a Portfolio."""
