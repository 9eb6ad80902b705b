"""Everything that is computed. No Qt and no printing."""
