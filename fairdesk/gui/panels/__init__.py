"""The sidebar and its panels of settings."""
