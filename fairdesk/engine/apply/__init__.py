"""Saving a policy from a study, and applying it to a file of applicants."""
