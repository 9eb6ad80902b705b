"""The lender's own model or points table, read from its file."""
