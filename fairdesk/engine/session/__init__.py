"""What the window needs between runs: the draft study, a profile of its data, and results at another cut-off."""
