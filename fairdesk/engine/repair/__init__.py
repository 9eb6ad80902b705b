"""The remedies: one file for each method, named in `registry`."""
