"""A proposed model on the test rows."""
