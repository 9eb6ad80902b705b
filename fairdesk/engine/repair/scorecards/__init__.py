"""The two remedies that give a scorecard, and the bins and regression that they share."""
