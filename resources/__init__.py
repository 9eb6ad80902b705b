"""Samples, profiles, translations and the icon."""
