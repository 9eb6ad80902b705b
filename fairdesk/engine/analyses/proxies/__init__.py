"""The inputs that tell the groups apart."""
