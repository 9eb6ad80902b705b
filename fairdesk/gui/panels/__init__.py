"""The settings beside the pages."""
