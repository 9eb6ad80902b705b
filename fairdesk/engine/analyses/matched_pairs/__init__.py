"""Matched pairs, for file review."""
