"""The remedies that are scorecards."""
