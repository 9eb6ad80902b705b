"""Audits of Parquet files too large for memory, read in chunks and aggregated."""
