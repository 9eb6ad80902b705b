"""From Results to tables and sentences."""
