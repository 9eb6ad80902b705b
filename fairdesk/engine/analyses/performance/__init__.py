"""The score in each group."""
