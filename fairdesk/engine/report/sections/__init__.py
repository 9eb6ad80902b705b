"""The report's sections, each named by its title."""
