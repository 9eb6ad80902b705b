"""Wording about the columns and rows that are kept out of a model, or look wrong."""

WORDING: dict[str, str] = {}
