"""Decision rules, policies and their file."""
