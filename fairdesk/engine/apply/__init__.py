"""Saving a policy from a study, applying it to a file of applicants, and listing their estimated groups."""
