"""From policies and applicants to the figures in Results."""
