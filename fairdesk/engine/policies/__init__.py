"""Policies, their rules and models, and their file."""
