"""FairDesk: measure, explain and repair disparities in credit decisions."""

__version__ = "0.1.0"
