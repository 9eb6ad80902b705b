"""The building blocks of what is shown: tables, plots, sentences and report pages. None of it uses Qt."""
