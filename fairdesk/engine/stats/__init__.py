"""Rates, gaps, intervals and the gap after controls."""
