"""The audit of a Parquet file too large for memory, which is read in parts."""
