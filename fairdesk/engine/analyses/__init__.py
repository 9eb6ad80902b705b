"""The analyses: a folder for each, named in `registry`."""
