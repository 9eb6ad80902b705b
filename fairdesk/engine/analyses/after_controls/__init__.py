"""The raw gap beside the gap after controls."""
