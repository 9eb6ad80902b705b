"""HMDA's layouts and codes."""
