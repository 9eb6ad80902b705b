"""Race and sex, estimated from names and places."""
