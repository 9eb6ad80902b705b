"""."""

WORDING: dict[str, str] = {}
