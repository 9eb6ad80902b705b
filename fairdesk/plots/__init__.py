"""From Results to pyqtgraph."""
