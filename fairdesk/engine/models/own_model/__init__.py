"""Reads the lender's own model: LightGBM's text, XGBoost's JSON, or a points table."""
