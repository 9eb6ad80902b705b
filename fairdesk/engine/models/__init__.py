"""Models: inputs, training and the store."""
