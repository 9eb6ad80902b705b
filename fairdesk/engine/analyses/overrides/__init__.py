"""The decisions that depart from the cut-off."""
