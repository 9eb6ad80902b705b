"""A policy, measured on a later period."""
