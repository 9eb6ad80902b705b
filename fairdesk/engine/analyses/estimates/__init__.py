"""What an estimated gap rests on."""
