"""LightGBM: inputs, training and the store."""
