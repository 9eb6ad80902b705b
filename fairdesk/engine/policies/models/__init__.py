"""The models, and how they are trained and kept."""
