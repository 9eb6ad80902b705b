"""The stated reasons for denial, by group."""
