"""Reusable widgets that know nothing of the open study."""
