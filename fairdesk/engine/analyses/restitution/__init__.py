"""What the borrowers who were overcharged are owed, and what a cap on a markup would do."""
