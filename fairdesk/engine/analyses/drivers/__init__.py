"""The inputs that carry a gap."""
