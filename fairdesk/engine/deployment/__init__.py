"""A saved policy put to use: on new applicants, and in a loan system."""
