"""Reads the three layouts of HMDA files into the same named columns. docs/hmda.md gives the rules."""
