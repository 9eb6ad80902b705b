"""Qt-free types for tables, plots, sentences and report pages."""
