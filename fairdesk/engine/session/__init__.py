"""What the window asks between runs: a study in the making, its groups, and the figures at another cut-off."""
