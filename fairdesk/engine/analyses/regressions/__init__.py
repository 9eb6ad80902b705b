"""Every coefficient, and what each control explains."""
