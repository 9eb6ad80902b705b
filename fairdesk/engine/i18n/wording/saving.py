"""Wording about writing files without losing work."""

WORDING: dict[str, str] = {}
