"""Redlining: the lender's share of applications from minority tracts, against its peers'."""
