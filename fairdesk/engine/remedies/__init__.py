"""The remedies, their limits, and the choice among them."""
