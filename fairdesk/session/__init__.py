"""What the window asks between runs. It is free of Qt."""
