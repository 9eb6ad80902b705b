"""The analyses: one module for each, named in `registry`."""
