"""Tables, plots, sentences and documents, as plain data."""
